#pragma once

#include <cstdint>
#include <map>

#include "models/cpu/timing/cortex_a53.h"
#include "platform/soc/subsystem.h"

namespace edgevp::soc {

/// Adds `cpu.timing` and `layers[].timing` to the result, and remarks on where the cycles went.
/// `accounts` is keyed by encoded mark.
void summarize_timing(const std::map<std::uint32_t, timing::Account>& accounts, Summary& summary);

}  // namespace edgevp::soc
