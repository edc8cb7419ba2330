#pragma once

#include <limits>

#include "sw/nn/kernels/simd.h"
#include "sw/plan/network.h"

namespace edgevp::nn {

/// The linear activation or ReLU. These two cost less than a pass over memory, so the loops that
/// produce their inputs apply them too.
class Rectifier {
 public:
  static constexpr bool can_be(plan::Activation activation) {
    return activation == plan::Activation::linear || activation == plan::Activation::relu;
  }

  /// Any other activation gives the linear one.
  explicit constexpr Rectifier(plan::Activation activation)
      : floor_(activation == plan::Activation::relu ? 0 : -std::numeric_limits<float>::infinity()) {
  }

  simd::F32x4 operator()(simd::F32x4 x) const { return simd::keep(~(x < floor_), x); }
  /// The delta times the derivative; `value` is the input or the output.
  simd::F32x4 chain(simd::F32x4 value, simd::F32x4 delta) const {
    return simd::keep(value > floor_, delta);
  }

 private:
  float floor_;
};

}  // namespace edgevp::nn
