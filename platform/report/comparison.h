#pragma once

#include <string>
#include <vector>

#include "platform/results/result.h"

namespace edgevp::report {

struct NamedResult {
  std::string name;
  results::Result result;
};

/// Results side by side, with ratios to the first.
std::string comparison_text(const std::vector<NamedResult>& runs);
std::string comparison_page(const std::vector<NamedResult>& runs);

}  // namespace edgevp::report
