#pragma once

#include <cstdint>

#include "sw/plan/network.h"
#include "sw/plan/placement.h"

/// The memory that sw/nn takes from its arena, so that the host can refuse a job before it runs.
namespace edgevp::plan {

/// Blocks start on a cache line, so that a device's buffer shares no line with another.
inline constexpr uint64_t kBlockAlignment = 64;
/// Vector loops may read this far past the end of a block.
inline constexpr uint64_t kBlockSlack = 64;

/// What an arena spends on a block of `bytes`.
constexpr uint64_t block_bytes(uint64_t bytes) {
  return bytes == 0
             ? 0
             : (bytes + kBlockSlack + kBlockAlignment - 1) / kBlockAlignment * kBlockAlignment;
}

/// The room for a layer's object, whatever its kind.
inline constexpr uint64_t kLayerObjectBytes = 1024;

/// What a job asks of a layer. No gradient is computed that nothing learns from.
struct LayerUse {
  uint32_t batch = 1;  ///< Its lanes: the samples of a pass, times its repeats.
  bool training = false;
  bool backward = false;      ///< The backward pass has work to do in this layer.
  bool input_delta = false;   ///< It goes on to a source.
  bool output_delta = false;  ///< A later layer gives it a delta.
  uint8_t source_deltas = 0;  ///< A bit for each source to which it goes on.

  constexpr bool passes_delta_to(uint32_t source) const {
    return (source_deltas >> source & 1) != 0;
  }
};

using LayerUses = std::array<LayerUse, kMaxLayers>;

LayerUses layer_uses(const Network& network, bool training);
LayerUse layer_use(const Network& network, uint32_t index, bool training);

/// The input of a convolution with its padding, each row sorted by the column's remainder modulo
/// the stride: [channel][row][column % stride][column / stride][sample]. The columns that one tap
/// of the filter visits are then adjacent.
class StagedInput {
 public:
  StagedInput(Shape input, const Window& window, uint32_t batch);
  StagedInput(const Layer& layer, uint32_t batch)
      : StagedInput(layer.input, window_of(layer), batch) {}

  /// False if the input has this form as it is.
  bool needed() const { return needed_; }
  uint64_t size() const { return offset(channels_, 0, 0); }
  /// In floats; `row` and `column` count the padding.
  uint64_t offset(uint32_t channel, uint32_t row, uint32_t column) const {
    const uint64_t phase = (uint64_t{channel} * height_ + row) * stride_ + column % stride_;
    return (phase * phase_width_ + column / stride_) * batch_;
  }

 private:
  uint32_t channels_;
  uint32_t height_;
  uint32_t stride_;
  uint32_t phase_width_;
  uint32_t batch_;
  bool needed_;
};

/// The blocks of the core's implementation of a layer, in 32-bit words.
struct LayerMemory {
  uint64_t output = 0;
  uint64_t input_delta = 0;
  uint64_t normalized = 0;  ///< A normalisation's values, for the backward pass.
  uint64_t variances = 0;   ///< Likewise.
  uint64_t taps = 0;        ///< A convolution's table of offsets.
  uint64_t scratch = 0;     ///< Needed only during a call, so all layers share it.
  uint64_t activated = 0;   ///< The derivatives of an activation that `needs_its_input`.

  /// What lasts from the layer's forward pass to its backward one, in this order.
  constexpr uint64_t kept() const { return normalized + activated + variances; }
};

LayerMemory layer_memory(const Layer& layer, const LayerUse& use);

/// What the layer takes from an arena if it shares no memory; without parameters and momentum.
uint64_t layer_bytes(const Layer& layer, const LayerUse& use);

/// What must remain free in the arena for the layer's calls.
uint64_t scratch_bytes(const Layer& layer, const LayerUse& use);

/// An upper bound on the job's heap: all but the parameters, the momentum and the data.
uint64_t heap_bytes(const Network& network, const Placement& placement, bool training);

}  // namespace edgevp::plan
