#include "tests/sw/secure/host_world.h"

#include <cstdlib>
#include <stdexcept>

#include "sw/plan/random.h"

namespace edgevp::secure {
namespace {

HostWorld* latest_world = nullptr;

crypto::Bytes context_bytes(const Chunk& chunk) {
  return {reinterpret_cast<const std::uint8_t*>(&chunk.context), sizeof chunk.context};
}

}  // namespace

HostWorld::HostWorld(std::size_t heap_bytes, int stale)
    : client(*message, tee_client::invoke),
      heap_(static_cast<std::byte*>(std::aligned_alloc(plan::kBlockAlignment, heap_bytes)),
            std::free),
      session_(std::make_unique<Session>(std::span(heap_.get(), heap_bytes), *this, statistics)) {
  std::memset(heap_.get(), stale, heap_bytes);
  latest_world = this;
}

Status HostWorld::make_run(const plan::Network& network, plan::LayerRange layers, bool training) {
  using abi::secure::Configure;
  const bool input_delta = plan::layer_use(network, layers.first, training).input_delta;
  const std::uint32_t flags = (training ? Configure::kTraining : 0) |
                              (input_delta ? Configure::kInputDelta : 0) |
                              (layers.end == network.layer_count ? Configure::kEndsNetwork : 0);
  client.send(Command::make_network,
              abi::secure::MakeNetwork{.layers = static_cast<int>(layers.count()),
                                       .batch = static_cast<int>(network.batch)});
  Status status = client.send(Command::configure,
                              Configure{abi::secure::kProtocolVersion, flags, layers.first});
  for (std::uint32_t index = layers.first; index < layers.end && status == Status::ok; ++index) {
    status = client.make_layer(network.layers[index], network.batch);
  }
  return status;
}

Status HostWorld::seal(Chunk& chunk) {
  const std::span text(chunk.text, chunk.context.text_bytes());
  chunk.header.nonce = key.derive_nonce(context_bytes(chunk), text);
  chunk.header.tag = key.encrypt(chunk.header.nonce, context_bytes(chunk), text);
  return Status::ok;
}

Status HostWorld::unseal(Chunk& chunk) {
  return key.decrypt(chunk.header.nonce, chunk.header.tag, context_bytes(chunk),
                     {chunk.text, chunk.context.text_bytes()})
             ? Status::ok
             : Status::not_authentic;
}

plan::Network every_kind_of_layer() {
  using enum plan::LayerKind;
  plan::Network network{.batch = 4, .input = {2, 12, 12}, .layer_count = 8};
  network.layers = {
      {{.kind = convolutional, .filters = 2},
       {.kind = convolutional, .filters = 2, .size = 2, .stride = 2, .padding = 1},
       {.kind = maxpool, .size = 2},
       {.kind = dropout, .probability = 0.25F},
       {.kind = connected, .filters = 16, .learning_rate = 2, .batch_normalize = true},
       {.kind = avgpool},
       {.kind = softmax},
       {.kind = cost}}};
  if (const plan::Refusal refusal = plan::resolve(network)) {
    throw std::logic_error(refusal.reason);
  }
  return network;
}

std::vector<float> noise(std::size_t count, std::uint32_t seed) {
  const plan::RandomStream random(seed, plan::RandomUse::weights, 0, 0);
  std::vector<float> values(count);
  for (std::uint32_t index = 0; index < count; ++index) {
    values[index] = 2 * random.uniform(index) - 1;
  }
  return values;
}

}  // namespace edgevp::secure

edgevp::secure::Status edgevp::tee_client::invoke(Message& message) {
  secure::latest_world->on_message();
  return secure::latest_world->handle(message);
}
