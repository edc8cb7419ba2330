// The back end of the FP16 engine: mixed-precision training of convolutional and connected layers.
// The master weights, their updates and the update itself stay on the core, in FP32.

#include "sw/devices/fp16/backend/loss_scale.h"
#include "sw/devices/fp16/backend/lowering.h"
#include "sw/devices/fp16/driver/engine.h"
#include "sw/devices/fp16/driver/program.h"
#include "sw/devices/fp16/rule.h"
#include "sw/nn/layers/weighted.h"
#include "sw/nn/runtime/registry.h"

namespace edgevp::nn::fp16 {
namespace {

using drivers::fp16::Engine;

/// A program that is prepared again only when something that it froze has changed.
class KeptProgram {
 public:
  struct Frozen {
    const float* tensor = nullptr;
    float loss_scale = 0;
    bool int8 = false;

    bool operator==(const Frozen&) const = default;
  };

  KeptProgram(const Engine& engine, Arena& arena, uint32_t operations)
      : program_(engine, {arena.allocate<Program::Slot>(operations), operations}) {}

  template <typename Write>
  Program& prepared(const Frozen& frozen, Write write) {
    if (frozen != frozen_) {
      frozen_ = frozen;
      program_.clear();
      write(program_);
    }
    return program_;
  }

 private:
  Program program_;
  Frozen frozen_;
};

class EngineLayer final : public WeightedLayer {
 public:
  EngineLayer(const LayerSetup& setup, const DeviceContext& device, const Engine& engine,
              const EngineLayer* linked_previous, bool linked_to_next)
      : WeightedLayer(setup),
        engine_(engine),
        arena_(device.arena),
        device_(device),
        lowering_(setup, linked_previous != nullptr ? &linked_previous->lowering_ : nullptr,
                  linked_to_next, engine.infers_with_int8(), arena_),
        loss_scale_(device.job.progress.layer_state[setup.index]),
        weights_(engine, arena_, Lowering::kWeightOperations),
        forward_(engine, arena_, lowering_.forward_operations()),
        gradients_(engine, arena_, use().backward ? lowering_.gradient_operations() : 0),
        propagation_(engine, arena_, use().input_delta ? lowering_.input_delta_operations() : 0) {
    round_weights();
    if (!use().training) {
      choose_precision(false);
    }
  }

  /// The output is left unwritten if the next layer is linked, and takes the engine's copy.
  void forward(const Pass& pass) override {
    choose_precision(pass.training);
    apply_weights(input(), output());
    if (!is_fused(spec())) {
      finish_forward(pass);
    }
  }

  void backward(const Pass& /*pass*/) override {
    if (!is_fused(spec())) {
      begin_backward();
    }
    add_weight_gradient(input(), delta());
    if (input_delta()) {
      propagate_delta(delta(), input_delta());
    }
    loss_scale_.follow(lowering_.largest_delta());
  }

  void update(const Update& update) override {
    WeightedLayer::update(update);
    round_weights();
  }

 private:
  void apply_weights(const Tensor& input, const Tensor& output) override {
    dispatch(forward_.prepared({.tensor = input.data, .int8 = int8_}, [&](Program& program) {
      lowering_.write_forward(program, input, output, int8_);
    }));
  }

  /// An overflow stops the program before it has changed a gradient, so no step is lost.
  void add_weight_gradient(const Tensor& /*input*/, const Tensor& delta) override {
    const auto write = [&](Program& program) {
      lowering_.write_gradients(program, delta, loss_scale_.factor());
    };
    while (!dispatch(gradients_.prepared({delta.data, loss_scale_.factor()}, write))) {
      loss_scale_.back_off();
    }
  }

  void propagate_delta(const Tensor& /*delta*/, const Tensor& input_delta) override {
    dispatch(propagation_.prepared({input_delta.data, loss_scale_.factor()}, [&](Program& program) {
      lowering_.write_input_delta(program, input_delta, loss_scale_.factor());
    }));
  }

  void round_weights() {
    dispatch(weights_.prepared({parameters().weights},
                               [&](Program& program) { lowering_.write_weights(program); }));
    int8_weights_are_current_ = false;
  }

  void choose_precision(bool training) {
    int8_ = !training && engine_.infers_with_int8();
    if (int8_ && !int8_weights_are_current_) {
      lowering_.pack_int8_weights(engine_.has_gather_unit());
      int8_weights_are_current_ = true;
    }
  }

  /// Returns false if an overflow stopped the program.
  bool dispatch(Program& program) {
    const size_t scratch_floats = (program.scratch_bytes() + sizeof(float) - 1) / sizeof(float);
    const drivers::fp16::Outcome outcome = program.dispatch(arena_.scratch(scratch_floats));
    if (outcome.error == abi::fp16::Error::size) {
      device_.fail(Status::refused, index(),
                   "it is too large for the engine, whose limits are 2^28 elements in a tensor and "
                   "2^40 multiply-adds in a pass; try a smaller batch");
    }
    if (outcome.error != abi::fp16::Error::none) {
      device_.fail(Status::device_error, index(), describe(outcome.error));
    }
    return !outcome.stopped;
  }

  const Engine& engine_;
  Arena& arena_;
  const DeviceContext& device_;
  Lowering lowering_;
  LossScale loss_scale_;
  KeptProgram weights_;
  KeptProgram forward_;
  KeptProgram gradients_;
  KeptProgram propagation_;
  bool int8_ = false;
  bool int8_weights_are_current_ = false;
};

class EngineBackend final : public Backend {
 public:
  explicit EngineBackend(const DeviceContext& device) : device_(device) {}

  Layer& make_layer(const LayerSetup& setup) override {
    const uint32_t next = setup.index + 1;
    const bool linked_to_next = next < device_.job.network.layer_count && device_.has_layer(next) &&
                                is_linked_to_next(device_.job.network, setup.index);
    auto& layer = device_.arena.create<EngineLayer>(setup, device_, engine_, linked_previous_,
                                                    linked_to_next);
    linked_previous_ = linked_to_next ? &layer : nullptr;
    return layer;
  }

 private:
  const DeviceContext& device_;
  Engine engine_;
  const EngineLayer* linked_previous_ = nullptr;
};

const BackendRegistration kFp16("fp16", plan::kFp16Rule, backend<EngineBackend>);

}  // namespace
}  // namespace edgevp::nn::fp16
