/// The secure heap that a part of a network needs. The secure application checks it before it
/// allocates, and the host predicts with it.
#pragma once

#include <cstdint>

#include "sw/plan/memory.h"

namespace edgevp::abi::secure {

/// The bytes that a layer shares with no other.
struct LayerNeed {
  uint64_t parameters = 0;
  uint64_t state = 0;  ///< The optimizer's.
  uint64_t object = 0;

  uint64_t total() const { return parameters + state + object; }
};

LayerNeed layer_need(const plan::Network& network, uint32_t index, bool training);

/// Floats of the optimizer's state; a layer that learns nothing has none.
uint64_t state_floats(const plan::Network& network, uint32_t index, bool training);

/// Which commands carry the tensors. DarkneTZ's need room to reorder them.
enum class Wire { graph, darknetz };

struct PartNeed {
  uint64_t layers = 0;   ///< The sum of each one's own bytes.
  uint64_t tensors = 0;  ///< Outputs and deltas by their lifetimes, and the list of runs.
  uint64_t truth_floats = 0;
  uint64_t scratch_floats = 0;

  /// `secure.memory` must be at least this.
  uint64_t total() const {
    return layers + tensors + plan::block_bytes(sizeof(float) * truth_floats) +
           plan::block_bytes(sizeof(float) * scratch_floats);
  }
};

PartNeed part_need(const plan::Network& network, const plan::LayerSet& part, bool training,
                   Wire wire = Wire::graph);

}  // namespace edgevp::abi::secure
