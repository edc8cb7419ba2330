#pragma once

#include <array>
#include <cstddef>

#include "sw/plan/geometry.h"

namespace edgevp::nn {

/// One stop of a walk: `count` floats that lie side by side in each tensor, from these offsets on.
struct Stop {
  ptrdiff_t first;
  ptrdiff_t second;
  ptrdiff_t output;
  size_t count;
};

/// A `plan::Walk` in floats. Loops that are contiguous in every tensor become one run.
class Walker {
 public:
  /// A route that is not used does not keep loops from becoming a run.
  Walker(const plan::Walk& walk, size_t lanes, bool uses_first, bool uses_second);

  template <typename Body>
  void for_each_stop(Body body) const {
    std::array<uint32_t, plan::kMaxRank> indices{};
    Stop stop = start_;
    for (size_t loop = 0; loop != loop_count_ + 1;) {
      body(stop);
      for (loop = 0; loop < loop_count_ && ++indices[loop] == loops_[loop].count; ++loop) {
        indices[loop] = 0;
        move(stop, loops_[loop], 1 - static_cast<ptrdiff_t>(loops_[loop].count));
      }
      loop < loop_count_ ? move(stop, loops_[loop], 1) : void(++loop);
    }
  }

 private:
  static void move(Stop& stop, const Stop& steps, ptrdiff_t times) {
    stop.first += steps.first * times;
    stop.second += steps.second * times;
    stop.output += steps.output * times;
  }

  Stop start_;
  std::array<Stop, plan::kMaxRank> loops_;  ///< Their steps and extents, fastest first.
  size_t loop_count_ = 0;
};

}  // namespace edgevp::nn
