#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sw/devices/secure/abi/memory.h"
#include "sw/devices/secure/abi/part.h"
#include "sw/devices/secure/application/request.h"
#include "sw/nn/graph.h"

namespace edgevp::secure {

/// What the client has said of its network so far.
struct Design {
  plan::Network network;
  plan::LayerSet part;
  abi::secure::Wire wire = abi::secure::Wire::graph;
  bool training = true;
  bool marks_layers = false;
  std::uint64_t seed = 0;
  std::uint64_t first_pass = 0;
  /// The layer that TRANS_WEI and SAVE_WEI call 0, and its index in the client's whole network.
  std::uint32_t origin = 0;
  std::uint32_t origin_index = 0;

  /// It keys the layer's random draws, and names its sealed arrays.
  std::uint32_t whole_index(std::uint32_t layer) const { return layer - origin + origin_index; }
};

/// The secure part of a network, in the heap.
class Network {
 public:
  struct Entry {
    float* parameters = nullptr;
    float* state = nullptr;  ///< `plan::state_arrays` of the parameters' layout, or null.
    std::uint64_t bytes = 0;
  };

  /// The design must be valid and outlive this, and `need` must fit the heap.
  Network(const Design& design, const abi::secure::PartNeed& need, std::span<std::byte> heap,
          nn::Marker& marker);
  /// Clears what it used of the heap.
  ~Network();

  const Design& design() const { return design_; }
  const Entry& entry(std::uint32_t layer) const { return entries_[layer]; }
  std::span<const abi::secure::Run> runs() const { return runs_; }
  plan::LayerRange all_layers() const { return {0, design_.network.layer_count}; }
  bool can_train() const { return design_.training; }
  bool ends_network() const { return abi::secure::ends_network(design_.network, design_.part); }
  bool conceals(std::uint32_t layer) const { return concealed_[layer]; }
  std::uint32_t loss_layers() const { return loss_layers_; }

  nn::Graph& graph() { return graph_; }
  nn::Arena& arena() { return arena_; }
  /// The output of the part's last layer, sample by sample.
  nn::Tensor output() const;
  /// Empty if the part has no use for it.
  const nn::Tensor& truth() const { return truth_; }

  /// Tells the host of the layers' memory and of what crosses the edge.
  void account(abi::secure::Statistics& statistics) const;

 private:
  void create_layer(std::uint32_t index);
  nn::Tensor by_sample(float* data, std::uint64_t floats) const;

  const Design& design_;
  std::span<std::byte> heap_;
  nn::Arena arena_;
  nn::Graph graph_;
  std::span<abi::secure::Run> runs_;
  plan::LayerSet concealed_;
  std::uint32_t loss_layers_ = 0;
  nn::Tensor truth_;
  std::array<Entry, plan::kMaxLayers> entries_;
};

}  // namespace edgevp::secure
