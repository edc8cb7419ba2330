#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "platform/jobs/simulation_options.h"

namespace edgevp::explore {

/// Runs `point_command` once more, traced as the sweep's options ask, and leaves its
/// trace.db in `out`. A failure is a warning, since the sweep's answers stand without it.
void trace_best_point(std::vector<std::string> point_command, const jobs::SimulationOptions& sweep,
                      const std::filesystem::path& out);

}  // namespace edgevp::explore
