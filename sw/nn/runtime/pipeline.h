#pragma once

#include <array>
#include <span>

#include "sw/nn/backend.h"
#include "sw/nn/runtime/registry.h"

namespace edgevp::nn {

/// The whole network on its devices: the graph of the layers in the job's memory, and between its
/// runs those of remote devices.
class Pipeline {
 public:
  Pipeline(abi::job::Job& job, Arena& arena, Host& host);

  /// To be filled before each pass.
  const Tensor& input() const { return input_; }

  /// Returns the output, or nothing if it is concealed.
  Tensor infer();
  /// A forward and a backward pass.
  void train(uint64_t pass, const Tensor& truth);
  void update(const Update& update);
  /// The cost since the last call, apart from that of a concealed device.
  float take_cost();
  void save_state();

  Concealed* concealed() const;

 private:
  struct Run {
    plan::LayerRange layers;
    RemoteBackend* remote = nullptr;
  };

  void forward(const Pass& pass);

  std::array<RemoteBackend*, plan::kMaxDevices> remotes_{};
  Graph* graph_;
  std::span<Run> runs_;
  Tensor input_;
  Tensor output_;
};

}  // namespace edgevp::nn
