#pragma once

#include "current/sw/plan/placement.h"

namespace edgevp::plan {

/// Why one of the five released devices can never take layer `index`; or null.
const char* check_device(const Network& network, uint32_t index, Device device);

/// Checks a placement on those five.
Refusal check_placement(const Network& network, const Placement& placement);

}  // namespace edgevp::plan
