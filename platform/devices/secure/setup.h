/// What the `secure.*` parameters mean for memory and for sealing.
#pragma once

#include <string>

#include "models/crypto/device_key.h"
#include "platform/soc/parameters.h"
#include "sw/abi/memory_map.h"

namespace edgevp::soc {

/// The memory of a board on which the secure world runs.
struct SecureLayout {
  abi::Region normal_dram;
  abi::Region heap;  ///< In secure RAM if it fits there, or else at the top of DRAM.
};

/// Throws InputError if the heap leaves no room for the normal world.
SecureLayout secure_layout(const Parameters& parameters);

/// Reads a key file: 64 hexadecimal digits, or 32 raw bytes. An empty path gives the development
/// key. Throws InputError, which never quotes the file's contents.
crypto::DeviceKey read_device_key(const std::string& path);

/// Warns, once, if the path is empty.
void warn_of_development_key(const std::string& path);

}  // namespace edgevp::soc
