// Registers of the AES-256-GCM engine. The device key cannot be read.
#pragma once

#include <array>
#include <cstdint>

namespace edgevp::abi::crypto {

using Nonce = std::array<std::uint8_t, 12>;
using Tag = std::array<std::uint8_t, 16>;

inline constexpr std::uint32_t kMaxBytes = 16 << 20;  ///< of the text, and of the associated data

inline constexpr std::uint32_t kId = 0x00;
inline constexpr std::uint32_t kControl = 0x04;
inline constexpr std::uint32_t kStatus = 0x08;  ///< writing 1 clears a bit
inline constexpr std::uint32_t kLength = 0x0c;
inline constexpr std::uint32_t kSource = 0x10;       ///< 64 bits
inline constexpr std::uint32_t kDestination = 0x18;  ///< 64 bits; may equal the source
inline constexpr std::uint32_t kAssociated = 0x20;   ///< 64 bits: data that is only authenticated
inline constexpr std::uint32_t kAssociatedLength = 0x28;
inline constexpr std::uint32_t kNonce = 0x30;  ///< three words, in memory order
inline constexpr std::uint32_t kTag =
    0x40;  ///< four words: made by encryption, given to decryption

inline constexpr std::uint32_t kIdValue = 0x4743'0001;  ///< "GC", version 1

inline constexpr std::uint32_t kControlStart = 1U << 0;
inline constexpr std::uint32_t kControlDecrypt = 1U << 1;
/// Encryption first sets NONCE to a keyed hash of its inputs, so that different contents never
/// share a nonce and a run still repeats bit for bit.
inline constexpr std::uint32_t kControlDeriveNonce = 1U << 2;
inline constexpr std::uint32_t kControlInterrupt = 1U << 3;

inline constexpr std::uint32_t kStatusBusy = 1U << 0;
inline constexpr std::uint32_t kStatusDone = 1U << 1;  ///< set with each error too
inline constexpr std::uint32_t kStatusWrongTag = 1U << 2;
inline constexpr std::uint32_t kStatusBusError = 1U << 3;
inline constexpr std::uint32_t kStatusTooLong = 1U << 4;

}  // namespace edgevp::abi::crypto
