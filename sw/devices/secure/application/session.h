#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "sw/devices/secure/application/parameter_port.h"
#include "sw/devices/secure/application/passes.h"

namespace edgevp::secure {

/// The secure application: one run of layers, driven by messages from a client that it does not
/// trust. It knows nothing of the board, so it also builds on the host.
class Session {
 public:
  /// `heap` must start a cache line.
  Session(std::span<std::byte> heap, Services& services, abi::secure::Statistics& statistics)
      : heap_(heap), services_(services), statistics_(statistics), marker_(services) {}

  /// Executes the message and answers in it. Any contents are safe.
  Status handle(abi::secure::Message& message);

 private:
  /// All that MAKE_NETWORK starts and RESET ends.
  struct Run {
    Run(Session& session, std::uint32_t layers, std::uint32_t batch);

    Network network;
    ParameterPort parameters;
    Passes passes;
  };

  Status execute(Request& request);
  Status make_network(const Request& request);
  Status execute_on(Run& run, Request& request);
  Status add_layer(Network& network, const LayerRequest& layer, Request& request);

  std::span<std::byte> heap_;
  Services& services_;
  abi::secure::Statistics& statistics_;
  LayerMarker marker_;
  Transfer transfer_;
  std::optional<Run> run_;
};

}  // namespace edgevp::secure
