#pragma once

#include <filesystem>
#include <optional>

#include "platform/jobs/network/network_request.h"
#include "platform/jobs/outcome.h"

namespace edgevp::jobs {

inline constexpr std::uint64_t kMaxSteps = 100'000'000;

struct TrainRequest : NetworkRequest {
  std::optional<std::uint64_t> steps;
  std::optional<std::uint64_t> epochs;
  std::optional<std::uint64_t> seed;
  bool no_shuffle = false;
  bool no_eval = false;
  std::optional<std::uint64_t> checkpoint_interval;  ///< In steps; 0 for none but the last.
  std::filesystem::path resume;
  std::filesystem::path export_folder;
  bool names_platform = false;  ///< So a resumed run takes even the default one from the request.
};

Outcome train(TrainRequest request);

}  // namespace edgevp::jobs
