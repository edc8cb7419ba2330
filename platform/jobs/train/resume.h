#pragma once

#include <optional>

#include "platform/jobs/train/checkpoint.h"
#include "platform/jobs/train/train.h"

namespace edgevp::jobs {

/// Reads the checkpoint that --resume names, and fills in what the request leaves open from it.
/// Gives nothing if that run was killed before its first checkpoint. Throws InputError.
std::optional<Checkpoint> adopt_checkpoint(TrainRequest& request);

/// The same hardware, spelt so that it means the same from any working folder.
soc::PlatformChoice anchored(const soc::PlatformChoice& choice, const soc::Parameters& parameters);

/// The files of the run in `request.resume` that stay until the resumed run has their successors.
std::vector<std::filesystem::path> files_to_keep(const TrainRequest& request);

/// Whether the folder holds the result and weights of a run that ended well after so many steps.
bool has_finished(const std::filesystem::path& folder, std::uint64_t steps);

/// Throws InputError, naming the difference, unless `now` can continue the run of `before`.
void check_same_run(const Recipe& before, const Recipe& now, const std::filesystem::path& folder);

/// Throws InputError unless `data` has the samples that the run of `before` loaded. Where that
/// tested on more than this run does, `now` takes over their fingerprint.
void check_same_samples(const Recipe& before, Recipe& now, const formats::Dataset& data,
                        const std::filesystem::path& folder);

}  // namespace edgevp::jobs
