#include "sw/devices/pim/match/windows.h"

#include <cmath>

namespace edgevp::match {

void scale_for_squares(std::span<double> values) {
  constexpr int kExponent = 400;
  double largest = 0;
  for (const double value : values) {
    largest = std::max(largest, std::fabs(value));
  }
  if (largest == 0) {
    return;
  }
  // The whole factor may be beyond a double.
  const double root = std::ldexp(1.0, (kExponent - std::ilogb(largest)) / 2);
  for (double& value : values) {
    value = value * root * root;
  }
}

Shape::Shape(std::span<const double> window) : window_(window) {
  const auto length = static_cast<double>(window.size());
  for (const double value : window) {
    centre_ += value - window[0];
  }
  centre_ /= length;
  double squares = 0;
  for (const double value : window) {
    const double deviation = value - window[0] - centre_;
    squares += deviation * deviation;
  }
  factor_ = squares == 0 ? 0 : std::sqrt(length) / std::sqrt(squares);
}

double Shape::distance_to(const Shape& other) const {
  double squares = 0;
  for (size_t at = 0; at < window_.size(); ++at) {
    const double difference = (*this)[at] - other[at];
    squares += difference * difference;
  }
  return std::sqrt(squares);
}

void Shape::copy_to(std::span<double> values) const {
  for (size_t at = 0; at < window_.size(); ++at) {
    values[at] = (*this)[at];
  }
}

}  // namespace edgevp::match
