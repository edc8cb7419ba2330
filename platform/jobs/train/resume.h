#pragma once

#include <optional>

#include "platform/jobs/train/checkpoint.h"
#include "platform/jobs/train/train.h"

namespace edgevp::jobs {

/// Reads the checkpoint that --resume names, and fills in what the request leaves open from it.
/// Gives nothing if that run was killed before its first checkpoint. Throws InputError.
std::optional<Checkpoint> adopt_checkpoint(TrainRequest& request);

/// Whether the folder holds the result of a run that ended well after so many steps.
bool has_finished(const std::filesystem::path& folder, std::uint64_t steps);

/// Throws InputError, naming the difference, unless `now` can continue the run of `before`.
void check_same_run(const Recipe& before, const Recipe& now, const std::filesystem::path& folder);

}  // namespace edgevp::jobs
