/// Between a sealed file and the state of a job. The host moves sealed arrays without opening them.
#pragma once

#include <filesystem>
#include <string>

#include "platform/devices/secure/sealed_weights.h"
#include "platform/jobs/network/network_request.h"
#include "platform/soc/parameters.h"
#include "platform/soc/training_state.h"

namespace edgevp::jobs {

using soc::TrainingState;

/// The room that a job needs for the sealed state of its secure layers; zero if none has weights.
std::uint64_t sealed_region_bytes(const PlacedNetwork& placed);

/// Of the key that seals that state; zero if there is none to seal.
std::uint64_t sealing_key_fingerprint(const PlacedNetwork& placed,
                                      const soc::Parameters& parameters);

/// Throws InputError if the file, the key, the network and the placement do not go together.
TrainingState read_sealed_weights(const std::filesystem::path& path, const PlacedNetwork& placed,
                                  const soc::Parameters& parameters);

/// The contents of final.sealed. Momentum is left out, as from a .weights file.
std::string encode_sealed_weights(const PlacedNetwork& placed, const TrainingState& state,
                                  std::uint64_t images_seen, const soc::Parameters& parameters);

using soc::unseal_weights;
using soc::UnsealRequest;

}  // namespace edgevp::jobs
