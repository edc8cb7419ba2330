#pragma once

#include <string>
#include <vector>

#include "platform/explore/point.h"
#include "platform/jobs/simulation_options.h"

namespace edgevp::explore {

/// The sweep's options on the design's hardware, without the sweep's output folder and trace.
jobs::SimulationOptions options_of_point(jobs::SimulationOptions sweep, const Design& design);

}  // namespace edgevp::explore
