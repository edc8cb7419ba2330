#pragma once

#include <string>

#include "platform/results/result.h"

namespace edgevp::report {

/// A run's result.json for the terminal: its layers, devices, remarks and headline figures.
std::string terminal_summary(const results::Result& result, const std::filesystem::path& out);
inline std::string terminal_summary(const Json& json, const std::filesystem::path& out) {
  return terminal_summary(results::decode<results::Result>(json), out);
}

/// The headline figures alone.
std::string headline_lines(const results::Result& result);

}  // namespace edgevp::report
