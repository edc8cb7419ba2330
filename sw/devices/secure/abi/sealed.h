/// Sealed parameters. An array is cut into chunks, each encrypted with AES-256-GCM. A chunk's
/// associated data names its place and the tag of the chunk before, so that chunks can be neither
/// moved nor mixed with those of another version.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "sw/devices/secure/abi/crypto.h"
#include "sw/devices/secure/abi/secure_messages.h"
#include "sw/plan/parameter_arrays.h"

namespace edgevp::abi::sealed {

inline constexpr std::uint16_t kVersion = 1;

/// Sealed for one of `concealed_layers`. Only such a layer may load it, or the rule that the output
/// stays secret could be undone by saving, starting again and loading.
inline constexpr std::uint16_t kConcealed = 1;

struct ChunkHeader {
  std::uint16_t version = kVersion;
  std::uint16_t flags = 0;
  crypto::Nonce nonce{};
  crypto::Tag tag{};
};

/// A full chunk fills one small buffer.
inline constexpr std::uint32_t kChunkBytes = secure::kSmallBuffer;
inline constexpr std::uint32_t kChunkTextBytes = kChunkBytes - sizeof(ChunkHeader);

/// A job's sealed region is a series of arrays, each this name and then its chunks.
using plan::ArrayName;

/// The associated data of a chunk.
struct ChunkContext {
  ArrayName array;
  std::uint32_t index = 0;
  std::uint16_t version = kVersion;
  std::uint16_t flags = 0;
  crypto::Tag previous_tag{};  ///< Zero for the first chunk.

  constexpr std::uint64_t text_offset() const { return std::uint64_t{index} * kChunkTextBytes; }
  constexpr std::uint32_t text_bytes() const {
    return std::min<std::uint64_t>(kChunkTextBytes, sizeof(float) * array.floats - text_offset());
  }
  constexpr bool at_end() const { return text_offset() >= sizeof(float) * array.floats; }
  constexpr void advance(const crypto::Tag& tag) {
    ++index;
    previous_tag = tag;
  }
};

static_assert(sizeof(ChunkHeader) == 32 && sizeof(ChunkContext) == 40, "no padding");

/// The size of an array's chunks.
constexpr std::uint64_t bytes_for(std::uint64_t floats) {
  const std::uint64_t text = sizeof(float) * floats;
  return text + (text + kChunkTextBytes - 1) / kChunkTextBytes * sizeof(ChunkHeader);
}

/// The array's chunks in a job's sealed region; empty if they are not all there.
inline std::span<const std::byte> find_chunks(std::span<const std::byte> region,
                                              const ArrayName& wanted) {
  for (ArrayName name; region.size() >= sizeof name;) {
    std::memcpy(&name, region.data(), sizeof name);
    region = region.subspan(sizeof name);
    if (name.floats > plan::kMaxElements || bytes_for(name.floats) > region.size()) {
      break;
    }
    if (name == wanted) {
      return region.first(bytes_for(name.floats));
    }
    region = region.subspan(bytes_for(name.floats));
  }
  return {};
}

}  // namespace edgevp::abi::sealed
