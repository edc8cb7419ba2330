#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "platform/jobs/outcome.h"
#include "platform/jobs/simulation_options.h"

namespace edgevp::jobs {

/// Has either a query or a window.
struct MatchRequest {
  SimulationOptions simulation;
  std::filesystem::path series;
  std::string column;
  std::filesystem::path query;
  std::string query_column;
  std::filesystem::path kernel;
  std::optional<std::uint32_t> window;
  std::optional<std::uint32_t> exclusion;
  std::uint32_t tasklets = 16;
};

/// Searches a series in the PIM banks: for the window nearest to a query, or for the matrix
/// profile.
Outcome match(const MatchRequest& request);

}  // namespace edgevp::jobs
