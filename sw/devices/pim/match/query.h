#pragma once

#include "sw/devices/pim/match/job.h"

namespace edgevp::match {

/// Finds the window nearest to the job's query.
void find_query(abi::match::Job& job);

}  // namespace edgevp::match
