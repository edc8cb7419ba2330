#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "platform/formats/onnx/model.h"
#include "sw/nn/graph.h"

namespace edgevp::test {

using Floats = std::vector<float>;

/// An imported model on the firmware's layers, compiled for the host. Samples and results are in
/// the file's order of elements, one sample after another.
class HostNetwork final : nn::Marker {
 public:
  enum class Loss { squared_error, cross_entropy };

  HostNetwork(const formats::OnnxModel& model, Loss loss);

  /// Of one pass, in inference.
  Floats predict(std::span<const float> samples);
  /// One step of SGD. Returns the mean loss before it.
  float step(std::span<const float> samples, std::span<const float> truth, float rate,
             float momentum = 0);
  std::span<const float> parameters() const { return {parameters_, model_.parameters.size()}; }

 private:
  void mark(nn::Phase /*phase*/, int /*layer*/, bool /*handover*/) override {}
  void load(std::span<const float> samples);

  const formats::OnnxModel& model_;
  plan::Network network_;
  std::vector<std::byte> memory_;
  nn::Arena arena_;
  float* parameters_;
  nn::Graph* graph_;
  nn::Tensor truth_;
  uint64_t passes_ = 0;
};

}  // namespace edgevp::test
