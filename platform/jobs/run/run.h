#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "platform/jobs/outcome.h"
#include "platform/jobs/simulation_options.h"

namespace edgevp::jobs {

struct RunRequest {
  SimulationOptions simulation;
  std::filesystem::path firmware;
  soc::RunSetup setup;
  std::vector<std::string> loads;  ///< FILE@ADDRESS.
};

/// Runs the user's own firmware.
Outcome run(const RunRequest& request);

}  // namespace edgevp::jobs
