#pragma once

#include <cstdint>
#include <optional>

#include "sw/devices/secure/application/network.h"
#include "sw/devices/secure/application/services.h"
#include "sw/devices/secure/application/transfer.h"

namespace edgevp::secure {

/// Names the part's work to the monitor port, if the client asked for that.
class LayerMarker final : public nn::Marker {
 public:
  explicit LayerMarker(Services& services) : services_(services) {}

  void enable(bool enabled) { enabled_ = enabled; }
  void set_stage(abi::monitor::Stage stage) { stage_ = stage; }

  void mark(nn::Phase phase, int layer, bool handover) override {
    if (enabled_) {
      services_.mark({stage_, phase, layer, handover});
    }
  }

 private:
  Services& services_;
  bool enabled_ = false;
  abi::monitor::Stage stage_ = abi::monitor::Stage::train;
};

/// The commands that compute on a complete network, and the order in which they may come. A pass
/// goes forwards through the runs, and in training then backwards.
class Passes {
 public:
  Passes(Network& network, Transfer& transfer, Services& services, LayerMarker& marker)
      : network_(network),
        transfer_(transfer),
        services_(services),
        marker_(marker),
        output_(network.output()) {}

  // After MAKE_GRAPH. Tensors keep the core's layout, and are copied straight to their places.
  Status put_tensor(Request& request);
  Status get_tensor(Request& request);
  Status run_forward(Request& request);
  Status run_backward(Request& request);

  // After MAKE_NETWORK. A tensor on the wire has Darknet's layout. It gathers in the arena's
  // scratch area, and reaches the layers only when it is whole.
  Status receive_truth(Request& request);
  Status forward(Request& request);
  Status send_output(Request& request);
  Status receive_delta(Request& request);
  Status backward(Request& request);
  Status send_input_delta(Request& request);

  // After either.
  Status update(Request& request);
  Status send_top_classes(Request& request);
  Status print_loss(Request& request);
  Status take_cost(Request& request);
  Status report_loss(Request& request);
  Status add_error(Request& request);
  Status report_rmse(Request& request);

  /// The parameters have changed, so the last pass cannot be taken further.
  void forget_pass() { progress_ = {}; }

 private:
  struct Progress {
    std::uint32_t forward = 0;  ///< Runs done.
    std::uint32_t backward = 0;
    plan::LayerSet received;  ///< What has come whole for the next run.
  };

  bool is_chain() const { return network_.design().wire == abi::secure::Wire::darknetz; }
  bool has_output() const { return progress_.forward == network_.runs().size(); }
  /// Null if no run can go backwards now.
  const abi::secure::Run* next_backward() const;
  bool can_start(bool training) const;
  void start_pass(bool training, std::uint32_t samples);
  void step_forward();
  void step_backward();
  /// Finds the tensor that the client may now put, or get.
  Status find_incoming(const abi::secure::TensorName& name, nn::Tensor& tensor) const;
  Status find_outgoing(const abi::secure::TensorName& name, nn::Tensor& tensor) const;

  /// The scratch area, as the wire's form of `tensor`.
  nn::Tensor staging_for(const nn::Tensor& tensor);
  /// Checks and stages a fragment of `tensor`, and converts it after the last one.
  Status receive(const Request& request, std::size_t position, const Fragment& fragment,
                 std::uint32_t capacity, const nn::Tensor& tensor);
  /// Checks a request for a part of the first samples of `tensor`.
  Status admit_outgoing(Request& request, std::size_t position, const nn::Tensor& tensor,
                        Fragment& fragment);
  void send_staged(Request& request, std::size_t position, const Fragment& fragment,
                   const nn::Tensor& tensor);
  void mark_handover(nn::Phase phase, std::uint32_t layer);

  Network& network_;
  Transfer& transfer_;
  Services& services_;
  LayerMarker& marker_;
  nn::Tensor output_;
  Progress progress_;
  bool has_truth_ = false;
  std::uint64_t training_passes_ = 0;
  std::uint32_t samples_ = 0;  ///< Of the last forward pass; inference may use less than a batch.
  nn::Pass pass_;
  std::optional<float> average_loss_;
  double squared_error_ = 0;
};

}  // namespace edgevp::secure
