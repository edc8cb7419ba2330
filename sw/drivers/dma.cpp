#include "sw/drivers/dma.h"

#include "sw/drivers/cache.h"
#include "sw/drivers/poll.h"

namespace edgevp::drivers {
namespace {

namespace dma = abi::dma;

constexpr std::uint32_t kDmaRunning =
    dma::control::kRun | dma::interrupt::kComplete | dma::interrupt::kError;

/// An error in the other channel halts this one, and leaves no error bit here.
constexpr std::uint32_t kDmaStopped = dma::status::kErrors | dma::status::kHalted;

std::span<std::byte> buffer_of(const Dma::Descriptor& descriptor) {
  return {reinterpret_cast<std::byte*>(descriptor.buffer),
          descriptor.control & dma::descriptor::kLengthMask};
}

bool set_running(const Registers& channel, bool running) {
  channel.write(dma::kControl, running ? kDmaRunning : 0);
  return poll(Dma::kTimeoutMicroseconds, [&] {
    return ((channel.read(dma::kStatus) & dma::status::kHalted) == 0) == running;
  });
}

}  // namespace

bool Dma::reset() {
  const Registers& registers = mm2s_.registers;
  registers.write(dma::kControl, dma::control::kReset);
  mm2s_.upper_address = s2mm_.upper_address = 0;
  return poll(kTimeoutMicroseconds,
              [&] { return (registers.read(dma::kControl) & dma::control::kReset) == 0; }) &&
         set_running(mm2s_.registers, true) && set_running(s2mm_.registers, true);
}

void Dma::send(std::span<const std::byte> packet) {
  cache::clean(packet.data(), packet.size());
  mm2s_.start(packet);
}

void Dma::send(std::span<Descriptor> chain) {
  mm2s_.start(chain);
}

Dma::Outcome Dma::wait_sent(std::uint64_t timeout_microseconds) {
  return mm2s_.wait(timeout_microseconds);
}

void Dma::receive(std::span<std::byte> buffer) {
  cache::flush(buffer.data(), buffer.size());
  receiving_ = buffer;
  s2mm_.start(buffer);
}

void Dma::receive(std::span<Descriptor> chain) {
  receiving_ = {};
  s2mm_.start(chain);
}

Dma::Outcome Dma::wait_received(std::uint64_t timeout_microseconds) {
  const Outcome outcome = s2mm_.wait(timeout_microseconds);
  cache::invalidate(receiving_.data(), receiving_.size());
  for (const Descriptor& descriptor : s2mm_.chain) {
    cache::invalidate(buffer_of(descriptor).data(), buffer_of(descriptor).size());
  }
  return outcome;
}

void Dma::Channel::start(std::span<const std::byte> buffer) {
  chain = {};
  const std::uint64_t address = bus_address(buffer.data());
  registers.write(dma::kAddress, static_cast<std::uint32_t>(address));
  if (address >> 32 != upper_address) {
    upper_address = address >> 32;
    registers.write(dma::kAddress + dma::kUpperHalf, upper_address);
  }
  registers.write(dma::kLength, buffer.size());
}

void Dma::Channel::start(std::span<Descriptor> descriptors) {
  chain = descriptors;
  // A channel that fails to halt or to start never goes idle, which wait() reports.
  if (chain.empty() || !set_running(registers, false)) {
    return;
  }
  for (std::size_t index = 0; index < chain.size(); ++index) {
    Descriptor& descriptor = chain[index];
    descriptor.next = bus_address(&chain[(index + 1) % chain.size()]);
    descriptor.status = 0;
    cache::flush(buffer_of(descriptor).data(), buffer_of(descriptor).size());
  }
  cache::flush(chain.data(), chain.size_bytes());
  registers.write64(dma::kCurrentDescriptor, bus_address(chain.data()));
  if (set_running(registers, true)) {
    // The lower half first: a 64-bit core starts on the upper.
    registers.write64(dma::kTailDescriptor, bus_address(&chain.back()));
  }
}

Dma::Outcome Dma::Channel::wait(std::uint64_t timeout_microseconds) const {
  std::uint32_t status = 0;
  const bool ended = poll(timeout_microseconds, [&] {
    status = registers.read(dma::kStatus);
    return (status & (dma::status::kIdle | kDmaStopped)) != 0;
  });
  registers.write(dma::kStatus, status & dma::interrupt::kAll);
  if (!chain.empty()) {
    cache::invalidate(chain.data(), chain.size_bytes());
  }
  if (!ended) {
    return Outcome::timeout;
  }
  return (status & kDmaStopped) != 0 ? Outcome::error : Outcome::done;
}

}  // namespace edgevp::drivers
