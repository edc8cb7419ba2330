#pragma once

#include <array>
#include <cstdint>

/// How a layer finds its way through its tensors. Extents and steps are those of one sample: the
/// samples lie side by side in each value, and a layer treats them all alike.
namespace edgevp::plan {

/// The extent of one sample.
struct Shape {
  uint32_t channels = 0;
  uint32_t height = 0;
  uint32_t width = 0;

  constexpr uint32_t pixels() const { return height * width; }
  constexpr uint32_t size() const { return channels * height * width; }
  bool operator==(const Shape&) const = default;
};

/// One direction of a sliding window.
struct Slide {
  uint32_t size = 0;
  uint32_t stride = 1;
  uint32_t dilation = 1;
  uint32_t before = 0;  ///< Padding.
  uint32_t after = 0;
  /// Cells past `after` that a mean never counts. A transposed convolution's output gains them.
  uint32_t overhang = 0;

  /// From the window's first cell to its last.
  constexpr uint32_t reach() const { return (size - 1) * dilation + 1; }
  constexpr uint32_t padding() const { return before + after + overhang; }
  bool operator==(const Slide&) const = default;
};

struct Window {
  Slide rows;
  Slide columns;

  constexpr uint32_t taps() const { return rows.size * columns.size; }
};

inline constexpr uint32_t kMaxRank = 6;
using Extents = std::array<uint32_t, kMaxRank>;

/// Where a tensor has the value of each point of a walk: at `start`, plus each index times its
/// step.
struct Route {
  uint32_t start = 0;
  std::array<int32_t, kMaxRank> steps{};

  bool operator==(const Route&) const = default;
};

/// Nested loops, slowest first, through a layer's sources and its output. A step of zero repeats a
/// source's value, or adds up into one value of the output. Unused loops have an extent of one.
struct Walk {
  Extents extents{1, 1, 1, 1, 1, 1};
  Route first;
  Route second;
  Route output;

  /// Saturates at 2^62.
  uint64_t points() const;
  /// Whether the route stays inside a tensor of `size` values.
  bool stays_in(const Route& route, uint64_t size) const;
  /// Whether it meets each of those values exactly once.
  bool covers(const Route& route, uint64_t size) const;

  bool operator==(const Walk&) const = default;
};

/// The route through a dense array of these extents.
Route dense_route(const Extents& extents);

}  // namespace edgevp::plan
