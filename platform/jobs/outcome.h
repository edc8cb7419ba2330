#pragma once

#include <exception>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/common/status.h"
#include "platform/results/result.h"
#include "platform/soc/platform.h"

namespace edgevp::jobs {

/// How a run ended.
struct Ending {
  Status status = Status::ok;
  std::string message;
  std::optional<int> firmware_status;  ///< If the firmware exited.
};

/// The ending of a job that threw `error`: a fault, or a refusal if `may_refuse` and it is an
/// InputError that no failed write has caused.
Ending ending_after(const std::exception& error, bool may_refuse = false);

/// What a job hands back to the command line.
struct Outcome {
  Ending ending;
  Json result;                ///< As written to result.json.
  std::filesystem::path out;  ///< Empty if nothing was simulated.
};

/// The keys that every result.json starts with.
results::Header header_of(const std::vector<std::string>& command, const Ending& ending);

results::Hardware hardware_of(const soc::PlatformChoice& choice, const soc::Parameters& parameters);

}  // namespace edgevp::jobs
