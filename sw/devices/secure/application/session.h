#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "sw/devices/secure/application/builder.h"
#include "sw/devices/secure/application/parameter_port.h"
#include "sw/devices/secure/application/passes.h"

namespace edgevp::secure {

/// The secure application: one part of a network, driven by messages from a client that it does not
/// trust. It knows nothing of the board, so it also builds on the host. It is too large for a
/// stack.
class Session {
 public:
  /// `heap` must start a cache line.
  Session(std::span<std::byte> heap, Services& services, abi::secure::Statistics& statistics)
      : heap_(heap), services_(services), statistics_(statistics), marker_(services) {}

  /// Executes the message and answers in it. Any contents are safe.
  Status handle(abi::secure::Message& message);

 private:
  /// All that exists once the last layer has come.
  struct Built {
    explicit Built(Session& session);

    Network network;
    ParameterPort parameters;
    Passes passes;
  };

  Status execute(Request& request);
  template <typename Fields>
  Status start(const Request& request);
  Status execute_on(Built& built, Request& request);
  /// Follows a command that offered a layer.
  Status after_layer(Status status, Request& request);

  std::span<std::byte> heap_;
  Services& services_;
  abi::secure::Statistics& statistics_;
  LayerMarker marker_;
  Transfer transfer_;
  std::optional<Builder> builder_;
  std::optional<Built> built_;
};

}  // namespace edgevp::secure
