// Windows' statistics and distances in double precision. Samples are always measured from one in
// the same window, so an offset, or a spike nearby, costs no precision.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace edgevp::match {

/// Distances closer than this times the root of the window's length differ only by rounding.
inline constexpr double kTie = 1e-9;

/// Multiplies by a power of two, after which squares neither overflow nor vanish.
void scale_for_squares(std::span<double> values);

/// A window, z-normalised. A flat one is all zeros.
class Shape {
 public:
  explicit Shape(std::span<const double> window);

  double operator[](size_t at) const { return (window_[at] - window_[0] - centre_) * factor_; }
  bool is_flat() const { return factor_ == 0; }
  double distance_to(const Shape& other) const;
  void copy_to(std::span<double> values) const;

 private:
  std::span<const double> window_;
  double centre_ = 0;
  double factor_ = 0;
};

struct Moments {
  double centre;   ///< The mean less the first sample.
  double squares;  ///< Of the samples less the mean, summed. Exactly zero if the window is flat.
};

/// Calls `visit(index, moments)` for each window in turn, in linear time. Sums never lose a term,
/// so no error outlives its window: each run of `length` windows shares one sample, and sums grow
/// outwards from it.
template <typename Sample, typename Visit>
void for_each_window(std::span<const Sample> series, size_t length, Visit visit) {
  struct Sums {
    double values = 0;
    double squares = 0;

    Sums with(double value) const { return {values + value, squares + value * value}; }
  };
  std::vector<Sums> before(length);
  const double share = 1.0 / static_cast<double>(length);
  const size_t count = series.size() - length + 1;
  for (size_t first = 0; first < count; first += length) {
    const double pivot = series[first + length - 1];
    for (size_t each = length - 1; each > 0; --each) {
      before[each - 1] = before[each].with(series[first + each - 1] - pivot);
    }
    Sums after;
    for (size_t index = first; index < std::min(first + length, count); ++index) {
      after = after.with(series[index + length - 1] - pivot);
      const double values = before[index - first].values + after.values;
      const double squares = before[index - first].squares + after.squares;
      visit(index, Moments{pivot - series[index] + values * share,
                           std::max(squares - values * values * share, 0.0)});
    }
  }
}

}  // namespace edgevp::match
