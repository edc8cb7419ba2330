/// The secure part of a network, and what crosses its edge. The back end, the secure application
/// and the host all work it out with these functions.
#pragma once

#include <cstdint>
#include <span>

#include "sw/plan/memory.h"
#include "sw/plan/placement.h"

namespace edgevp::abi::secure {

/// A part must be connected, and hold both arrays of a tie or neither.
plan::Refusal check_part(const plan::Network& network, const plan::LayerSet& part);

inline bool ends_network(const plan::Network& network, const plan::LayerSet& part) {
  return part[network.layer_count - 1];
}

/// The layers on which no output that leaves the part depends; none unless it ends the network.
plan::LayerSet concealed_layers(const plan::Network& network, const plan::LayerSet& part);

/// Neighbours in the network's order, which the secure world executes in one call, and the tensors
/// that cross before and after it. A tensor is named by the layer whose output it is.
///
/// A delta that crosses is added to the other side's, and its own is zero again. It goes to the
/// side of the tensor's layer. The sum so far goes the other way first if several readers there are
/// about to add to it, so that it is rounded as it would be in one memory.
struct Run {
  plan::LayerRange layers;
  plan::LayerSet inputs;  ///< Without those that an earlier run has taken.
  plan::LayerSet outputs;
  plan::LayerSet deltas_in;
  plan::LayerSet deltas_out;
};

/// The layers of the first run at or after `from`; empty if there is none.
plan::LayerRange next_run(const plan::Network& network, const plan::LayerSet& part, uint32_t from);
uint32_t count_runs(const plan::Network& network, const plan::LayerSet& part);

/// Fills in `count_runs` runs.
void plan_runs(const plan::Network& network, const plan::LayerSet& part, bool training, Run* runs);

/// Calls `visit` with each member, the network's input first.
template <typename Visit>
void for_each_tensor(const plan::Network& network, const plan::LayerSet& tensors, Visit visit) {
  if (tensors[plan::kNetworkInput]) {
    visit(uint32_t{plan::kNetworkInput});
  }
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    if (tensors[index]) {
      visit(index);
    }
  }
}

/// How one tensor crosses the edge in a pass.
struct Crossing {
  static constexpr uint32_t kEnters = 1U << 0;
  static constexpr uint32_t kLeaves = 1U << 1;
  static constexpr uint32_t kDeltaEnters = 1U << 2;
  static constexpr uint32_t kDeltaLeaves = 1U << 3;

  uint32_t ways = 0;
  uint32_t floats = 0;
};

Crossing crossing_of(const plan::Network& network, std::span<const Run> runs, uint32_t tensor);

}  // namespace edgevp::abi::secure
