#pragma once

#include <string>

#include "platform/results/result.h"

namespace edgevp::report {

/// report.html, for any result: of a run or a sweep, finished or not.
std::string result_page(const results::Result& result);

}  // namespace edgevp::report
