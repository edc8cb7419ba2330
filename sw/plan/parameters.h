#pragma once

#include <cstdint>

#include "sw/plan/network.h"

/// Where a network's parameters lie: float32 arrays in the order of a Darknet .weights file.
/// All counts and offsets are in floats.
namespace edgevp::plan {

struct Extent {
  uint64_t offset = 0;  ///< From the layer's first parameter.
  uint64_t count = 0;   ///< Zero if the layer lacks the array.
};

struct ParameterLayout {
  Extent biases;
  /// [filter][channel in group][row][column], or [output][input]; a deconvolution's are
  /// [channel][filter in group][row][column].
  Extent weights;
  Extent scales;
  Extent rolling_mean;
  Extent rolling_variance;
  uint64_t count = 0;

  constexpr Extent operator[](Learnt array) const {
    return array == Learnt::biases ? biases : array == Learnt::weights ? weights : scales;
  }
};

/// Inputs that one output value sums over; zero for a layer without weights.
uint32_t fan_in(const Layer& layer);
uint64_t weight_count(const Layer& layer);
ParameterLayout parameter_layout(const Layer& layer);
/// The parameters that training changes by their gradients.
uint64_t learnt_count(const Layer& layer);

/// Parameters of the layers before `index`.
uint64_t parameter_offset(const Network& network, uint32_t index);
uint64_t parameter_count(const Network& network);

}  // namespace edgevp::plan
