/// What a checkpoint keeps of a run's network and data, to tell whether they are still the same.
#pragma once

#include <cstdint>

#include "platform/formats/dataset.h"
#include "sw/plan/network.h"

namespace edgevp::jobs {

/// Of the first `count` samples of a split. A short run loads no more than it needs.
struct SamplesFingerprint {
  std::uint32_t count = 0;
  std::uint32_t crc = 0;

  bool operator==(const SamplesFingerprint&) const = default;
};

struct Fingerprints {
  std::uint32_t network = 0;   ///< Of every field but the schedule.
  std::uint32_t schedule = 0;  ///< Which a user may change on the way.
  SamplesFingerprint train;
  SamplesFingerprint test;
};

/// The network is hashed as the bytes that the firmware gets, so no field can be left out. A field
/// that is added to the end of a struct changes nothing while it has its default.
Fingerprints take_fingerprints(const plan::Network& network, const formats::Dataset& data);

/// Whether the split starts with those samples. True too if fewer are loaded, so none can tell.
bool may_hold(const formats::Split& split, const SamplesFingerprint& samples);

/// Of the set's size and its first batch: all that the oldest checkpoints know of their data.
std::uint32_t first_batch_fingerprint(const formats::Split& split, std::uint32_t batch);

}  // namespace edgevp::jobs
