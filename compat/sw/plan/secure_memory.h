#pragma once

#include <cstdint>

#include "sw/plan/memory.h"

/// `secure_bytes` is exact. The rest counts as if no two tensors shared memory.
namespace edgevp::plan {

struct SecureLayerBytes {
  uint64_t parameters = 0;
  uint64_t momentum = 0;
  uint64_t tensors = 0;  ///< Its output and deltas, and the layer's own object.

  uint64_t total() const { return parameters + momentum + tensors; }
};

SecureLayerBytes secure_layer_bytes(const Layer& layer, const LayerUse& use);

/// The secure copies of what the normal world sends, in floats.
struct SecureBuffers {
  uint64_t input = 0;
  uint64_t output_delta = 0;
  uint64_t truth = 0;
};

/// Adds up a run, layer by layer.
class SecureBudget {
 public:
  void add(const Layer& layer, const LayerUse& use);

  uint64_t layer_bytes() const { return layer_bytes_; }
  SecureBuffers buffers(bool ends_network) const;
  /// The buffers, and the scratch area, through which tensors also pass on their way in and out.
  uint64_t shared_bytes(bool ends_network) const;
  uint64_t total_bytes(bool ends_network) const {
    return layer_bytes() + shared_bytes(ends_network);
  }

 private:
  uint64_t layer_bytes_ = 0;
  uint64_t scratch_bytes_ = 0;
  uint64_t input_ = 0;
  uint64_t output_ = 0;
  uint64_t loss_input_ = 0;
  bool takes_delta_ = false;
};

/// `secure.memory` must be at least this for the layers to be secure.
uint64_t secure_bytes(const Network& network, LayerRange layers, bool training);

}  // namespace edgevp::plan
