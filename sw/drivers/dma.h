// The AXI DMA. The driver does the cache maintenance for buffers and descriptors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "sw/abi/dma.h"
#include "sw/abi/memory_map.h"
#include "sw/drivers/registers.h"

namespace edgevp::drivers {

class Dma {
 public:
  static constexpr std::uint64_t kTimeoutMicroseconds = 1'000'000;

  using Descriptor = abi::dma::Descriptor;

  enum class Outcome { done, error, timeout };

  explicit Dma(std::uintptr_t base = abi::map::kDma.base)
      : mm2s_{Registers(base + abi::dma::kMm2s)}, s2mm_{Registers(base + abi::dma::kS2mm)} {}

  /// Resets both channels and the peripheral, and starts the channels. Call it first, and after an
  /// error. Their completion and error interrupts are enabled; waiting lowers them again.
  [[nodiscard]] bool reset();

  /// Starts sending one packet.
  void send(std::span<const std::byte> packet);
  /// Starts sending a chain in which the caller has set `buffer` and `control`.
  void send(std::span<Descriptor> chain);
  [[nodiscard]] Outcome wait_sent(std::uint64_t timeout_microseconds = kTimeoutMicroseconds);

  /// Arms the receiver for one packet. Do so before sending what the peripheral will answer.
  void receive(std::span<std::byte> buffer);
  /// Arms it with a chain in which the caller has set `buffer` and `control`.
  void receive(std::span<Descriptor> chain);
  /// Afterwards the core sees the data, and the `status` of each descriptor.
  [[nodiscard]] Outcome wait_received(std::uint64_t timeout_microseconds = kTimeoutMicroseconds);
  /// The size of the packet that a single buffer received.
  std::uint32_t received_bytes() const { return s2mm_.registers.read(abi::dma::kLength); }

  /// DMASR, to explain an error. One in either channel fails both.
  std::uint32_t send_status() const { return mm2s_.registers.read(abi::dma::kStatus); }
  std::uint32_t receive_status() const { return s2mm_.registers.read(abi::dma::kStatus); }

 private:
  struct Channel {
    Registers registers;
    std::uint32_t upper_address = 0;
    std::span<Descriptor> chain;

    void start(std::span<const std::byte> buffer);
    void start(std::span<Descriptor> descriptors);
    Outcome wait(std::uint64_t timeout_microseconds) const;
  };

  Channel mm2s_;
  Channel s2mm_;
  std::span<std::byte> receiving_;
};

}  // namespace edgevp::drivers
