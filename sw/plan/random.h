#pragma once

#include <cstdint>

/// A counter-based generator: a draw is a pure function of a key and a counter. Results therefore
/// depend neither on where a layer runs nor on where a run was interrupted.
namespace edgevp::plan {

enum class RandomUse : uint32_t { weights, dropout, shuffle, learning_rate, crop };

/// The finaliser of SplitMix64.
constexpr uint64_t mix64(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// The finaliser of MurmurHash3. `Word` is `uint32_t` or a vector of them.
template <typename Word>
constexpr Word mix32(Word x) {
  x = (x ^ (x >> 16)) * 0x85ebca6bU;
  x = (x ^ (x >> 13)) * 0xc2b2ae35U;
  return x ^ (x >> 16);
}

class RandomStream {
 public:
  /// `layer` is the index in the whole network; `round` is the pass, epoch or step.
  constexpr RandomStream(uint64_t seed, RandomUse use, uint32_t layer, uint64_t round)
      : key_(absorb(absorb(absorb(absorb(0, seed), static_cast<uint32_t>(use)), layer), round)) {}

  /// 32 random bits for each counter in `Word`.
  template <typename Word>
  constexpr Word bits(Word counter) const {
    return mix32(mix32(counter + static_cast<uint32_t>(key_)) ^ static_cast<uint32_t>(key_ >> 32));
  }

  /// Uniform in [0, 1).
  constexpr float uniform(uint32_t counter) const {
    return static_cast<float>(bits(counter) >> 8) * 0x1p-24F;
  }

 private:
  static constexpr uint64_t absorb(uint64_t state, uint64_t word) {
    return mix64(state + word + 0x9e3779b97f4a7c15);
  }

  uint64_t key_;
};

}  // namespace edgevp::plan
