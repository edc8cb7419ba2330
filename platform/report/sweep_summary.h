#pragma once

#include <filesystem>
#include <string>

#include "platform/results/result.h"

namespace edgevp::report {

/// A sweep's result.json for the terminal: the ranked table, the effects and the best point.
std::string sweep_summary(const results::Result& result, const std::filesystem::path& out);

}  // namespace edgevp::report
