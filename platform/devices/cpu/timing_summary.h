#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "models/cpu/timing/cortex_a53.h"
#include "platform/soc/subsystem.h"

namespace edgevp::soc {

/// A core's accounts, by encoded mark.
using Accounts = std::map<std::uint32_t, timing::Account>;

/// Adds `cpu.timing` and `layers[].timing` to the result, and remarks on where the cycles went.
void summarize_timing(const Accounts& accounts, Summary& summary);
/// The same for the sum of several cores, each of which also gets `cpu.cores[].timing`.
void summarize_timing(const std::vector<Accounts>& cores, Summary& summary);

}  // namespace edgevp::soc
