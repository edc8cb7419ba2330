/// Whether layers fit the secure heap, said so that the user knows what to do about it.
#pragma once

#include <string>

#include "platform/soc/parameters.h"
#include "sw/plan/placement.h"

namespace edgevp::jobs {

/// Throws InputError with each layer's need, and with what would fit.
void check_secure_memory(const plan::Network& network, plan::LayerRange layers, bool training,
                         const soc::Parameters& parameters);

/// For `describe`: each layer's need, and that of the placement's secure run.
std::string describe_secure_memory(const plan::Network& network, const plan::Placement& placement,
                                   const soc::Parameters& parameters);

}  // namespace edgevp::jobs
