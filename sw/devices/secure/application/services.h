#pragma once

#include <cstdint>

#include "sw/abi/monitor.h"
#include "sw/devices/secure/abi/sealed.h"

namespace edgevp::secure {

using abi::secure::Status;

/// A chunk of sealed data, or its plain text, as it passes through the cipher.
struct alignas(64) Chunk {
  abi::sealed::ChunkHeader header;
  std::uint8_t text[abi::sealed::kChunkTextBytes];
  abi::sealed::ChunkContext context;
};

/// What the secure application needs of its board.
class Services {
 public:
  /// Encrypts the text in place, and fills in the header's nonce and tag.
  virtual Status seal(Chunk& chunk) = 0;
  virtual Status unseal(Chunk& chunk) = 0;

  // These reach the host through secure accesses, which the normal world cannot see.
  virtual void mark(const abi::monitor::Mark& mark) = 0;
  virtual void report(const char* figure, double value) = 0;
  virtual void print(const char* line) = 0;

 protected:
  ~Services() = default;
};

}  // namespace edgevp::secure
