// A convolutional or connected layer as operations of the FP16 engine.
#pragma once

#include <cstdint>

#include "sw/devices/fp16/driver/program.h"
#include "sw/devices/fp16/registers.h"
#include "sw/nn/arena.h"
#include "sw/nn/layers/layer.h"
#include "sw/nn/layers/parameters.h"

namespace edgevp::nn::fp16 {

using drivers::fp16::Program;

/// Whether the engine also does the layer's bias and activation. If not, the core does them.
bool is_fused(const plan::Layer& layer);

/// Whether the tensors between two neighbours on the engine stay in its layout and precision.
bool is_linked_to_next(const plan::Network& network, uint32_t index);

/// Owns the engine's copies of a layer's tensors, and writes the programs that use them.
///
/// The core's tensors are FP32 in `chwn`. The engine's are NHWC, one for each group. Every layer is
/// a product of windows and filters: a connected one has a single window, as large as its input.
class Lowering {
 public:
  /// `previous` is null unless the layers are linked.
  Lowering(const LayerSetup& setup, const Lowering* previous, bool linked_to_next,
           bool infers_with_int8, Arena& arena);

  /// How many operations each of the programs below may take.
  static constexpr uint32_t kWeightOperations = 2;
  uint32_t forward_operations() const { return groups_ * (2 + slices()); }
  uint32_t gradient_operations() const { return groups_ * 3; }
  uint32_t input_delta_operations() const { return groups_ * 2; }

  /// Rounds the master weights and biases to FP16.
  void write_weights(Program& program) const;

  /// Quantises the master weights, on the core.
  void pack_int8_weights(bool engine_gathers) const;

  /// A tensor on the side of a link is neither read nor written.
  void write_forward(Program& program, const Tensor& input, const Tensor& output, bool int8) const;

  /// Scales and rounds the delta, stops if that overflows, and adds to the parameters' updates.
  void write_gradients(Program& program, const Tensor& delta, float loss_scale) const;

  /// Follows write_gradients(). The result is no longer scaled.
  void write_input_delta(Program& program, const Tensor& input_delta, float loss_scale) const;

  /// Of the scaled delta, once the gradients' program has run.
  float largest_delta() const { return delta_.scale->step * abi::fp16::kInt8Peak; }

 private:
  /// A batch of images in the engine's layout.
  struct Images {
    void* data = nullptr;
    abi::fp16::Scale* scale = nullptr;
    abi::fp16::Type type = abi::fp16::Type::none;
    uint32_t pixels = 0;
    uint32_t channels = 0;  ///< Of one group.
  };

  Images allocate(Arena& arena, abi::fp16::Type type, uint32_t pixels, uint32_t channels) const;

  uint32_t rows() const { return batch_ * output_.pixels; }
  uint32_t depth() const { return windows_.length(); }
  uint32_t filters() const { return output_.channels; }
  uint32_t slices() const;
  bool is_pointwise() const;

  /// Where the int8 weights of a group's slice of filters lie.
  int8_t* packed_slice(uint32_t group, uint32_t slice) const;

  // One group of a tensor, as an operand.
  abi::fp16::Tensor by_rows(const Images& images, uint32_t group) const;
  abi::fp16::Tensor by_pixels(const Images& images, uint32_t group) const;
  abi::fp16::Tensor by_pixels(const Tensor& tensor, const Images& like, uint32_t group) const;
  abi::fp16::Tensor by_windows(const Images& images, uint32_t group) const;
  abi::fp16::Tensor weights(uint32_t group, abi::fp16::Layout layout) const;

  abi::fp16::Descriptor conversion(const Images& shape) const;
  abi::fp16::Descriptor forward_product(uint32_t group) const;
  void add_int8_products(Program& program, uint32_t group) const;
  void add_export(Program& program, const Images& images, const Tensor& tensor) const;

  Parameters parameters_;
  Parameters updates_;
  uint32_t batch_;
  uint32_t groups_;
  bool fused_;
  abi::fp16::Activation activation_;
  float slope_;
  abi::fp16::Windows windows_;
  bool linked_to_previous_;

  Images input_;
  Images output_;
  Images delta_;         ///< Scaled, and taken back through a fused activation.
  Images input_delta_;   ///< FP32, so that only the rounding of `delta_` can overflow.
  Images linked_delta_;  ///< The next layer's `input_delta_`, if they are linked.
  bool linked_to_next_;
  uint16_t* weights_;
  uint16_t* biases_;
  int8_t* packed_ = nullptr;
  abi::fp16::Scale* packed_scales_ = nullptr;
};

}  // namespace edgevp::nn::fp16
