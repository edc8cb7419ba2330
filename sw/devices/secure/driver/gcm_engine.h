// The AES-GCM engine, for secure code. Its interrupt must be enabled at the GIC.
#pragma once

#include <cstddef>
#include <span>

#include "sw/devices/secure/abi/crypto.h"
#include "sw/drivers/registers.h"

namespace edgevp::drivers {

class GcmEngine {
 public:
  enum class Outcome { done, wrong_tag, failed };

  explicit GcmEngine(std::uintptr_t base) : registers_(base) {}

  /// In place, under a nonce that the engine derives from the inputs.
  Outcome encrypt(std::span<std::byte> text, std::span<const std::byte> associated,
                  abi::crypto::Nonce& nonce, abi::crypto::Tag& tag) const;

  /// In place. With a wrong tag the text stays as it is.
  Outcome decrypt(std::span<std::byte> text, std::span<const std::byte> associated,
                  const abi::crypto::Nonce& nonce, const abi::crypto::Tag& tag) const;

 private:
  Outcome run(std::uint32_t mode, std::span<std::byte> text,
              std::span<const std::byte> associated) const;
  void read_bytes(std::uint32_t offset, std::span<std::uint8_t> bytes) const;
  void write_bytes(std::uint32_t offset, std::span<const std::uint8_t> bytes) const;

  Registers registers_;
};

}  // namespace edgevp::drivers
