#include "sw/devices/secure/driver/gcm_engine.h"

#include <string.h>

#include "sw/drivers/cache.h"

namespace edgevp::drivers {

namespace reg = abi::crypto;

GcmEngine::Outcome GcmEngine::encrypt(std::span<std::byte> text,
                                      std::span<const std::byte> associated, reg::Nonce& nonce,
                                      reg::Tag& tag) const {
  const Outcome outcome = run(reg::kControlDeriveNonce, text, associated);
  read_bytes(reg::kNonce, nonce);
  read_bytes(reg::kTag, tag);
  return outcome;
}

GcmEngine::Outcome GcmEngine::decrypt(std::span<std::byte> text,
                                      std::span<const std::byte> associated,
                                      const reg::Nonce& nonce, const reg::Tag& tag) const {
  write_bytes(reg::kNonce, nonce);
  write_bytes(reg::kTag, tag);
  return run(reg::kControlDecrypt, text, associated);
}

GcmEngine::Outcome GcmEngine::run(std::uint32_t mode, std::span<std::byte> text,
                                  std::span<const std::byte> associated) const {
  if (text.size() > reg::kMaxBytes || associated.size() > reg::kMaxBytes) {
    return Outcome::failed;
  }
  cache::clean(associated.data(), associated.size());
  cache::flush(text.data(), text.size());
  registers_.write64(reg::kSource, bus_address(text.data()));
  registers_.write64(reg::kDestination, bus_address(text.data()));
  registers_.write(reg::kLength, text.size());
  registers_.write64(reg::kAssociated, bus_address(associated.data()));
  registers_.write(reg::kAssociatedLength, associated.size());
  registers_.write(reg::kControl, reg::kControlStart | reg::kControlInterrupt | mode);

  // Every operation ends in DONE. A timeout would take a timer from the normal world.
  std::uint32_t status = 0;
  do {
    asm volatile("dsb sy; wfi" ::: "memory");
    status = registers_.read(reg::kStatus);
  } while ((status & reg::kStatusDone) == 0);
  registers_.write(reg::kStatus, status);
  cache::invalidate(text.data(), text.size());

  if (status == reg::kStatusDone) {
    return Outcome::done;
  }
  return (status & reg::kStatusWrongTag) != 0 ? Outcome::wrong_tag : Outcome::failed;
}

void GcmEngine::read_bytes(std::uint32_t offset, std::span<std::uint8_t> bytes) const {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint32_t)) {
    const std::uint32_t word = registers_.read(offset + at);
    memcpy(&bytes[at], &word, sizeof word);
  }
}

void GcmEngine::write_bytes(std::uint32_t offset, std::span<const std::uint8_t> bytes) const {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint32_t)) {
    std::uint32_t word = 0;
    memcpy(&word, &bytes[at], sizeof word);
    registers_.write(offset + at, word);
  }
}

}  // namespace edgevp::drivers
