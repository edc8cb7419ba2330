#include "platform/jobs/train/resume.h"

#include <fmt/format.h>

#include "models/common/error.h"
#include "platform/host/console.h"
#include "platform/jobs/output_folder.h"
#include "platform/results/result.h"

namespace edgevp::jobs {

std::optional<Checkpoint> adopt_checkpoint(TrainRequest& request) {
  namespace fs = std::filesystem;
  const fs::path& folder = request.resume;
  SimulationOptions& options = request.simulation;
  // With --out DIR --resume DIR, one command both starts a run and continues it.
  if (!fs::is_directory(folder) && options.out != folder) {
    throw InputError("--resume {}: there is no such folder", folder.string());
  }
  if (options.out.empty()) {
    options.out = folder;
  }
  if (!fs::exists(folder / kCheckpointFile)) {
    host::notice(fmt::format("{} holds no checkpoint, so training starts at the beginning",
                             folder.string()));
    return std::nullopt;
  }
  if (std::error_code absent; fs::equivalent(options.out, folder, absent)) {
    options.force = true;
  }

  Checkpoint checkpoint = read_checkpoint(folder / kCheckpointFile);
  const Recipe& recipe = checkpoint.recipe;
  request.seed = request.seed.value_or(recipe.seed);
  request.no_shuffle |= !recipe.shuffle;
  request.network.batch = request.network.batch.value_or(recipe.batch);
  if (!request.steps && !request.epochs) {
    request.steps = recipe.steps;
  }
  if (request.weights.empty()) {
    request.weights = recipe.weights;
  }
  if (request.network.places.empty()) {
    request.network.places = recipe.places;
  }
  if (options.platform.name == soc::PlatformChoice{}.name) {
    options.platform.name = recipe.platform.name;
  }
  std::vector<std::string>& settings = options.platform.settings;
  if (settings != recipe.platform.settings) {
    settings.insert(settings.begin(), recipe.platform.settings.begin(),
                    recipe.platform.settings.end());
  }
  return checkpoint;
}

bool has_finished(const std::filesystem::path& folder, std::uint64_t steps) {
  try {
    const results::Result result = results::read(folder / kResultFile);
    return result.ok() && result.steps == steps;
  } catch (const std::exception&) {
    return false;
  }
}

void check_same_run(const Recipe& before, const Recipe& now, const std::filesystem::path& folder) {
  const auto require = [&folder](bool same, std::string_view what) {
    if (!same) {
      throw InputError("--resume {}: that run {}; to start afresh from its weights, use --weights",
                       folder.string(), what);
    }
  };
  require(before.batch == now.batch, fmt::format("had a batch of {}", before.batch));
  require(before.network_fingerprint == now.network_fingerprint, "trained another network");
  require(before.data_fingerprint == now.data_fingerprint, "trained on other data");
  require(before.seed == now.seed, fmt::format("had --seed {}", before.seed));
  require(before.shuffle == now.shuffle, "shuffled its samples");
  require(before.places == now.places,
          before.places.empty()
              ? "had all its layers on the cpu"
              : fmt::format("had --place {}", fmt::join(before.places, " --place ")));
  if (before.key_fingerprint != now.key_fingerprint) {
    throw InputError("--resume {}: that run sealed its state with another key than secure.key's",
                     folder.string());
  }
}

}  // namespace edgevp::jobs
