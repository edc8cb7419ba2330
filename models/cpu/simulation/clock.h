#pragma once

#include <cstdint>
#include <limits>

#include "models/common/time.h"

namespace edgevp::cpu {

/// Converts between the ticks of a clock and time, exactly: a period need not be a whole number of
/// picoseconds. Results too large to represent saturate.
class Clock {
 public:
  explicit Clock(std::uint64_t hertz) : hertz_(hertz) {}

  std::uint64_t hertz() const { return hertz_; }

  /// When tick number `ticks` happens, rounded up.
  Picoseconds time_of(std::uint64_t ticks) const {
    return narrow((Wide{ticks} * kSecond + hertz_ - 1) / hertz_);
  }

  /// The number of the last tick at or before `time`.
  std::uint64_t ticks_at(Picoseconds time) const { return narrow(Wide{time} * hertz_ / kSecond); }

  /// The number of the first tick at or after `time`.
  std::uint64_t first_tick_from(Picoseconds time) const {
    return time == 0 ? 0 : ticks_at(time - 1) + 1;
  }

 private:
  using Wide = unsigned __int128;

  static std::uint64_t narrow(Wide value) {
    constexpr auto kMax = std::numeric_limits<std::uint64_t>::max();
    return value > kMax ? kMax : static_cast<std::uint64_t>(value);
  }

  std::uint64_t hertz_;
};

}  // namespace edgevp::cpu
