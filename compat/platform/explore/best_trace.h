#pragma once

#include "current/platform/explore/best_trace.h"

namespace edgevp::explore {

/// With the --trace options among the words of `sweep_command`.
void trace_best_point(std::vector<std::string> point_command,
                      const std::vector<std::string>& sweep_command,
                      const std::filesystem::path& out);

}  // namespace edgevp::explore
