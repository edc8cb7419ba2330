#include "platform/jobs/train/fingerprints.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <utility>
#include <vector>

#include "platform/jobs/train/checkpoint.h"

namespace edgevp::jobs {
namespace {

template <typename Plain>
std::vector<std::uint32_t> words_of(const Plain& value) {
  using Words = std::array<std::uint32_t, sizeof(Plain) / sizeof(std::uint32_t)>;
  // Padding holds anything, so it must not be hashed. If this fails to compile, fill the gap.
  [[maybe_unused]] static constexpr auto kHasNoPadding = std::bit_cast<Words>(Plain{});
  const auto words = std::bit_cast<Words>(value);
  return {words.begin(), words.end()};
}

/// Without the layers and the schedule, so that their growth moves no other field.
std::vector<std::uint32_t> own_words_of(const plan::Network& network) {
  std::vector<std::uint32_t> words = words_of(network);
  for (const auto& [offset, size] :
       {std::pair{offsetof(plan::Network, layers), sizeof network.layers},
        std::pair{offsetof(plan::Network, schedule), sizeof network.schedule}}) {
    const auto first = words.begin() + static_cast<std::ptrdiff_t>(offset / sizeof words[0]);
    words.erase(first, first + static_cast<std::ptrdiff_t>(size / sizeof words[0]));
  }
  return words;
}

/// Adds the place and value of each word that is not the usual one.
std::uint32_t checksum_of_changes(const std::vector<std::uint32_t>& words,
                                  const std::vector<std::uint32_t>& usual, std::uint32_t so_far) {
  std::vector<std::uint32_t> changes;
  for (std::uint32_t place = 0; place < words.size(); ++place) {
    if (words[place] != usual[place]) {
      changes.insert(changes.end(), {place, words[place]});
    }
  }
  changes.push_back(UINT32_MAX);  // So that no two values run together.
  return checksum(std::as_bytes(std::span(changes)), so_far);
}

std::uint32_t checksum_of_network(const plan::Network& network) {
  std::uint32_t crc = checksum_of_changes(own_words_of(network), own_words_of({}), 0);
  for (const plan::Layer& layer : network.used_layers()) {
    crc = checksum_of_changes(words_of(layer), words_of(plan::Layer{}), crc);
  }
  return crc;
}

SamplesFingerprint first_samples(const formats::Split& split, std::uint32_t count) {
  if (count == 0) {
    return {};
  }
  const auto first = [&](std::span<const std::byte> bytes) {
    return bytes.first(bytes.size() / split.count * count);
  };
  return {count, checksum(first(split.truth_bytes()),
                          checksum(first(split.input_bytes()), split.available))};
}

}  // namespace

Fingerprints take_fingerprints(const plan::Network& network, const formats::Dataset& data) {
  return {
      .network = checksum_of_network(network),
      .schedule = checksum_of_changes(words_of(network.schedule), words_of(plan::Schedule{}), 0),
      .train = first_samples(data.train, data.train.count),
      .test = first_samples(data.test, data.test.count)};
}

bool may_hold(const formats::Split& split, const SamplesFingerprint& samples) {
  const bool is_cut_short = split.count == 0 || split.count < split.available;
  return split.count < samples.count ? is_cut_short
                                     : first_samples(split, samples.count) == samples;
}

std::uint32_t first_batch_fingerprint(const formats::Split& split, std::uint32_t batch) {
  return first_samples(split, std::min(batch, split.count)).crc;
}

}  // namespace edgevp::jobs
