#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "platform/jobs/outcome.h"
#include "platform/jobs/simulation_options.h"

namespace edgevp::jobs {

struct Occupant;

struct RunRequest {
  SimulationOptions simulation;
  std::filesystem::path firmware;
  soc::RunSetup setup;
  std::vector<std::string> loads;  ///< FILE@ADDRESS.
};

/// Runs the user's own firmware.
Outcome run(const RunRequest& request);

/// Throws InputError unless the folder for the firmware's files exists.
void check_folder(const RunRequest& request);
/// Puts the request's `loads` into memory, with a warning for each that overlaps an occupant.
void load_files(Simulation& simulation, const RunRequest& request, std::vector<Occupant> occupants);

}  // namespace edgevp::jobs
