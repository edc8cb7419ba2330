#pragma once

#include "sw/devices/pim/match/job.h"

namespace edgevp::match {

/// Finds each window's nearest neighbour, the top motif and the top discord.
void find_profile(abi::match::Job& job);

}  // namespace edgevp::match
