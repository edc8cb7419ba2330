#include "sw/plan/geometry.h"

#include <algorithm>

namespace edgevp::plan {

uint64_t Walk::points() const {
  constexpr uint64_t kMost = uint64_t{1} << 62;
  uint64_t count = 1;
  for (const uint32_t extent : extents) {
    count = __builtin_mul_overflow(count, extent, &count) ? kMost : std::min(count, kMost);
  }
  return count;
}

bool Walk::stays_in(const Route& route, uint64_t size) const {
  int64_t lowest = route.start;
  int64_t highest = route.start;
  for (uint32_t loop = 0; loop < kMaxRank; ++loop) {
    const int64_t span = (int64_t{extents[loop]} - 1) * route.steps[loop];
    (span < 0 ? lowest : highest) += span;
    if (extents[loop] == 0 || lowest < 0 || static_cast<uint64_t>(highest) >= size) {
      return false;
    }
  }
  return true;
}

bool Walk::covers(const Route& route, uint64_t size) const {
  // Each loop must step over exactly what the faster ones have covered.
  uint64_t covered = 1;
  for (uint32_t round = 0; round < kMaxRank; ++round) {
    for (uint32_t loop = 0; loop < kMaxRank; ++loop) {
      const bool is_next = route.steps[loop] > 0 && uint64_t(route.steps[loop]) == covered;
      covered *= is_next ? extents[loop] : 1;
    }
  }
  return covered == size && points() == size;
}

Route dense_route(const Extents& extents) {
  Route route;
  uint32_t step = 1;
  for (uint32_t loop = kMaxRank; loop-- > 0; step *= extents[loop]) {
    route.steps[loop] = static_cast<int32_t>(step);
  }
  return route;
}

}  // namespace edgevp::plan
