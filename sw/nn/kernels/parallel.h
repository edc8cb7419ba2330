#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

namespace edgevp::nn {

/// The cores that kernels may use. A program that does not set this stays on one.
struct Crew {
  using Task = void (*)(const void* context, unsigned part);

  unsigned cores = 1;
  /// Calls `task` for each part, each on a core of its own, and returns when all have.
  void (*run)(unsigned parts, Task task, const void* context) = nullptr;
};

inline constinit Crew crew;

/// Calls `body(first, end)` for ranges that together cover `count` items, which cost about
/// `cycles_each`. Ranges start at multiples of `grain`. They may run at once, so no two may write
/// the same value, and no result may depend on where they are cut. A call inside another is serial.
template <typename Body>
[[gnu::always_inline]] inline void parallel(size_t count, size_t cycles_each, size_t grain,
                                            Body body) {
  constexpr size_t kFewestCycles = 20'000;  // Less is not worth waking a core for.
  if (crew.cores == 1 || count <= grain || count * cycles_each < kFewestCycles) [[likely]] {
    body(size_t{0}, count);
    return;
  }
  struct Split {
    Body body;
    size_t count, grain, grains, parts;

    [[gnu::flatten]] static void run_part(const void* context, unsigned part) {
      const Split split = *static_cast<const Split*>(context);
      const auto start_of = [&](size_t index) {
        return split.grains * index / split.parts * split.grain;
      };
      split.body(start_of(part), std::min(start_of(part + 1), split.count));
    }
  };
  const size_t grains = (count + grain - 1) / grain;
  const unsigned cores = std::exchange(crew.cores, 1);
  const Split split{body, count, grain, grains, std::min<size_t>(cores, grains)};
  crew.run(split.parts, Split::run_part, &split);
  crew.cores = cores;
}

}  // namespace edgevp::nn
