// The secure application on the board: it runs at secure EL1, and serves one message for each time
// that the monitor enters it.

#include <new>

#include "sw/boot/mmu.h"
#include "sw/devices/secure/abi/secure_world.h"
#include "sw/devices/secure/application/session.h"
#include "sw/devices/secure/driver/gcm_engine.h"
#include "sw/devices/secure/driver/smc.h"
#include "sw/drivers/monitor.h"
#include "sw/drivers/pl011.h"

namespace edgevp::secure {
namespace {

class BoardServices final : public Services {
 public:
  Status seal(Chunk& chunk) override {
    return status_of(
        engine_.encrypt(text_of(chunk), context_of(chunk), chunk.header.nonce, chunk.header.tag));
  }

  Status unseal(Chunk& chunk) override {
    return status_of(
        engine_.decrypt(text_of(chunk), context_of(chunk), chunk.header.nonce, chunk.header.tag));
  }

  void mark(const abi::monitor::Mark& mark) override { drivers::monitor::mark(mark); }
  void report(const char* figure, double value) override {
    drivers::monitor::report(figure, value);
  }
  void print(const char* line) override { console_.write(line); }

 private:
  using Outcome = drivers::GcmEngine::Outcome;

  static std::span<std::byte> text_of(Chunk& chunk) {
    return std::as_writable_bytes(std::span(chunk.text, chunk.context.text_bytes()));
  }

  static std::span<const std::byte> context_of(const Chunk& chunk) {
    return std::as_bytes(std::span(&chunk.context, 1));
  }

  static Status status_of(Outcome outcome) {
    if (outcome == Outcome::done) {
      return Status::ok;
    }
    return outcome == Outcome::wrong_tag ? Status::not_authentic : Status::device_error;
  }

  drivers::GcmEngine engine_{abi::map::kCrypto.base};
  drivers::Pl011 console_{abi::map::kSecureUart.base, abi::irq::kSecureUart};
};

std::span<std::byte> heap_of(const abi::secure::BootBlock& block) {
  const bool in_dram = abi::map::kDram.contains(block.heap.base);
  return {reinterpret_cast<std::byte*>(block.heap.base + (in_dram ? boot::kSecureDramAlias : 0)),
          block.heap.size};
}

}  // namespace

/// Takes the place of the start of a normal program: there are no arguments, and no end.
extern "C" [[noreturn]] void edgevp_start() {
  boot::enable_mmu(boot::World::secure);
  const auto& block = *reinterpret_cast<abi::secure::BootBlock*>(abi::secure::kBootBlockAddress);
  auto& statistics =
      *new (reinterpret_cast<void*>(abi::secure::kStatisticsAddress)) abi::secure::Statistics;
  BoardServices services;
  alignas(Session) static std::byte room[sizeof(Session)];
  Session& session = *new (room) Session(heap_of(block), services, statistics);

  for (Status status = Status::ok;;) {
    const std::uint64_t address =
        drivers::smc(abi::secure::Call::answer, static_cast<std::uint64_t>(status))[0];
    status = block.normal_dram.contains(address, sizeof(abi::secure::Message))
                 ? session.handle(*reinterpret_cast<abi::secure::Message*>(address))
                 : Status::bad_address;
  }
}

}  // namespace edgevp::secure
