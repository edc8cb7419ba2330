/// The secure application on the host, with a client that talks to it directly.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "models/crypto/device_key.h"
#include "sw/devices/secure/application/session.h"
#include "sw/devices/secure/client/client.h"

namespace edgevp::secure {

/// A process has one in use at a time: the latest.
class HostWorld final : public Services {
 public:
  /// The heap starts full of the byte `stale`.
  explicit HostWorld(std::size_t heap_bytes = 1 << 20, int stale = 0xff);

  Status handle(abi::secure::Message& any) { return session_->handle(any); }
  Status handle() { return handle(*message); }

  /// MAKE_NETWORK, CONFIGURE and each layer of a resolved network's run. Gives the first refusal.
  Status make_run(const plan::Network& network, plan::LayerRange layers, bool training = true);

  std::unique_ptr<abi::secure::Message> message = std::make_unique<abi::secure::Message>();
  tee_client::Client client;
  crypto::DeviceKey key;
  abi::secure::Statistics statistics;
  std::map<std::string, double> figures;
  std::string console;
  /// Sees each of the client's messages before the application does.
  std::function<void()> on_message = [] {};

 private:
  Status seal(Chunk& chunk) override;
  Status unseal(Chunk& chunk) override;
  void mark(const abi::monitor::Mark& /*mark*/) override {}
  void report(const char* figure, double value) override { figures[figure] = value; }
  void print(const char* line) override { console += line; }

  std::unique_ptr<std::byte, void (*)(void*)> heap_;
  std::unique_ptr<Session> session_;
};

/// Every kind of layer, and tensors and weights that take more than one fragment.
plan::Network every_kind_of_layer();

/// Values from -1 to 1 that depend only on the arguments.
std::vector<float> noise(std::size_t count, std::uint32_t seed);

}  // namespace edgevp::secure
