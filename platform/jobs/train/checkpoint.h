/// Checkpoint files, formats 1 and 2: the magic "EDGEVPCK", the format number and the CRC-32 of the
/// rest (little-endian 32-bit words), then one CBOR map. Secure layers are in it only sealed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "platform/jobs/network/recipe.h"
#include "platform/jobs/train/fingerprints.h"
#include "platform/soc/platform.h"
#include "platform/soc/training_state.h"
#include "sw/plan/network.h"

namespace edgevp::jobs {

/// The choices that a resumed run takes over from the first.
struct Recipe {
  std::uint64_t seed = 0;
  bool shuffle = true;
  std::uint64_t steps = 0;  ///< Where the run was to end.
  std::uint32_t batch = 0;
  std::string weights;  ///< The file of --weights.
  std::vector<std::string> places;
  soc::PlatformChoice platform;
  std::uint32_t network_fingerprint = 0;  ///< Of the layers' shapes alone.
  std::uint32_t data_fingerprint = 0;     ///< Of the first batch alone.
  std::uint64_t key_fingerprint = 0;      ///< Zero if nothing is sealed.
  std::optional<Fingerprints> whole;      ///< The oldest checkpoints lack these.
  RecipeChoice options;
  plan::Optimizer optimizer = plan::Optimizer::darknet;
};

struct Checkpoint {
  Recipe recipe;
  soc::TrainingState state;
  std::vector<double> loss;  ///< Of each step so far.
};

/// Atomically.
void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint);

/// Throws InputError for a file that is damaged, or of another kind or a later format.
Checkpoint read_checkpoint(const std::filesystem::path& path);

/// Of the batch and the layers' shapes: all that the oldest checkpoints know of their network.
/// Checkpoints store it, so how it is computed must not change.
std::uint32_t fingerprint(const plan::Network& network);

/// The CRC-32 of `bytes`, after those that gave `so_far`.
std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t so_far = 0);

}  // namespace edgevp::jobs
