#pragma once

#include <cstdint>

#include "sw/devices/secure/application/layer_request.h"
#include "sw/devices/secure/application/network.h"

namespace edgevp::secure {

/// Gathers a valid design that fits the heap, from the commands of either protocol. A command that
/// is refused changes nothing.
///
/// DarkneTZ's commands describe only a run of a chain. It becomes a part between two stand-ins for
/// the rest: a layer that gives its input, and unless it ends the network a loss that reads its
/// output.
class Builder {
 public:
  static Status check(const abi::secure::MakeNetwork& fields);
  static Status check(const abi::secure::MakeGraph& fields);
  Builder(const abi::secure::MakeNetwork& fields, std::uint64_t capacity);
  Builder(const abi::secure::MakeGraph& fields, std::uint64_t capacity);

  // After MAKE_NETWORK.
  Status configure(const abi::secure::Configure& settings);
  Status set_next_rate(float multiplier);
  Status add_to_chain(const LayerRequest& request);

  /// After MAKE_GRAPH.
  Status add_to_graph(const Request& request);

  bool is_complete() const { return added_ == declared_; }
  const Design& design() const { return design_; }
  /// With the last layer that was offered. The tensors count only once that is the final one.
  const abi::secure::PartNeed& need() const { return need_; }

 private:
  bool is_chain() const { return design_.wire == abi::secure::Wire::darknetz; }
  bool has_flag(std::uint32_t flag) const { return (settings_.flags & flag) != 0; }
  /// Whether the layer is valid.
  bool append(const plan::Layer& layer, bool is_secure);
  Status append_to_chain(const LayerRequest& request);
  Status check_graph();
  /// Keeps what a command has appended to the first `kept` layers, if `status` is ok and it fits.
  Status conclude(Status status, std::uint32_t kept);

  std::uint64_t capacity_;
  std::uint32_t declared_;
  std::uint32_t added_ = 0;
  std::uint64_t layer_bytes_ = 0;
  abi::secure::PartNeed need_;
  abi::secure::Configure settings_{.flags = abi::secure::Configure::kTraining |
                                            abi::secure::Configure::kInputDelta};
  float next_rate_ = 1;
  Design design_;
};

}  // namespace edgevp::secure
