#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "sw/devices/secure/abi/memory.h"
#include "sw/devices/secure/application/layer_request.h"
#include "sw/nn/layer_run.h"

namespace edgevp::secure {

/// The secure run of layers, from MAKE_NETWORK on, and the heap that holds it. A step of building
/// that is refused changes nothing.
class Network {
 public:
  struct Entry {
    const nn::Layer* layer = nullptr;
    float* parameters = nullptr;
    float* momentum = nullptr;
    std::uint64_t bytes = 0;
  };

  Network(std::span<std::byte> heap, std::uint32_t layers, std::uint32_t batch, nn::Marker& marker);
  /// Clears what it used of the heap.
  ~Network();

  Status configure(const abi::secure::Configure& settings);
  Status set_next_rate(float multiplier);
  /// On out_of_memory, `needed` is set to what the run would take up to this layer.
  Status add_layer(const LayerRequest& request, std::uint64_t& needed);

  bool is_complete() const { return count_ == declared_; }
  std::span<const Entry> entries() const { return {entries_.data(), count_}; }
  const abi::secure::Configure& settings() const { return settings_; }
  bool has_flag(std::uint32_t flag) const { return (settings_.flags & flag) != 0; }
  bool can_train() const { return has_flag(abi::secure::Configure::kTraining); }
  bool ends_network() const { return has_flag(abi::secure::Configure::kEndsNetwork); }
  std::uint32_t loss_layers() const { return loss_layers_; }

  nn::LayerRun& layers() { return layers_; }
  nn::Arena& arena() { return arena_; }
  // The run's own copies of what the normal world sends. Those that it has no use for are empty.
  const nn::Tensor& input() const { return input_; }
  const nn::Tensor& output_delta() const { return output_delta_; }
  const nn::Tensor& truth() const { return truth_; }

 private:
  Status resolve(const LayerRequest& request, plan::Layer& layer) const;
  plan::LayerUse use_of(const plan::Layer& layer) const;
  bool would_end_network(const plan::Layer& last) const;
  void create_layer(const plan::Layer& layer, const plan::LayerUse& use);
  void allocate_buffers();

  std::span<std::byte> heap_;
  nn::Arena arena_;
  nn::LayerRun layers_;
  std::uint32_t declared_;
  std::uint32_t batch_;
  abi::secure::Configure settings_;
  bool is_configured_ = false;
  float next_rate_ = 1;
  plan::SecureBudget budget_;
  std::uint32_t count_ = 0;
  std::uint32_t loss_layers_ = 0;
  plan::Shape loss_shape_;
  nn::Tensor input_;
  nn::Tensor output_delta_;
  nn::Tensor truth_;
  std::array<Entry, plan::kMaxLayers> entries_;
};

}  // namespace edgevp::secure
