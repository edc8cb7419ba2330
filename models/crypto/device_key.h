#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "sw/devices/secure/abi/crypto.h"

namespace edgevp::crypto {

using abi::crypto::Nonce;
using abi::crypto::Tag;
using Bytes = std::span<const std::uint8_t>;
using Digest = std::array<std::uint8_t, 32>;

/// An AES-256 key and what can be done with it. Text is transformed in place.
class DeviceKey {
 public:
  using Material = std::array<std::uint8_t, 32>;

  /// The development key, which is no secret: the bytes 0 to 31.
  DeviceKey();
  explicit DeviceKey(const Material& material) : material_(material) {}

  Tag encrypt(const Nonce& nonce, Bytes associated, std::span<std::uint8_t> text) const;

  /// If the tag is wrong, clears `text` and returns false.
  bool decrypt(const Nonce& nonce, const Tag& tag, Bytes associated,
               std::span<std::uint8_t> text) const;

  /// HMAC-SHA-256 of the parts, each preceded by its length in 8 bytes, under the key that is the
  /// HMAC of `purpose` under this one.
  Digest authenticate(std::string_view purpose, std::initializer_list<Bytes> parts) const;

  Nonce derive_nonce(Bytes associated, Bytes text) const;

  /// Tells keys apart without giving them away.
  std::uint64_t fingerprint() const;

 private:
  Material material_;
};

}  // namespace edgevp::crypto
