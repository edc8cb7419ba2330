#pragma once

#include <optional>

#include "sw/devices/secure/application/request.h"
#include "sw/plan/network.h"

namespace edgevp::secure {

/// A layer as a MAKE command describes it, not yet checked against its neighbours.
struct LayerRequest {
  Status status = Status::ok;
  plan::Layer layer;
  std::uint32_t batch = 0;
  plan::Shape input;
  bool input_is_flat = false;  ///< The command gives only the number of inputs.
};

/// Nothing if the command does not make a layer.
std::optional<LayerRequest> read_layer_request(const Request& request);

/// The layer of ADD_LAYER, with any values in its numbers, and still to be resolved.
Status read_graph_layer(const Request& request, plan::Layer& layer);

}  // namespace edgevp::secure
