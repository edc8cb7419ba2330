/// Files of weights in which some layers are sealed. docs/secure-world.md gives the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "models/crypto/device_key.h"
#include "sw/devices/secure/abi/sealed.h"

namespace edgevp::soc {

struct SealedFile {
  struct Array {
    plan::ArrayName name;
    bool is_sealed = false;
    std::uint32_t flipped_rows = 0;   ///< Not zero if a .weights file holds the array transposed.
    std::vector<std::uint8_t> bytes;  ///< Its chunks, or its floats.
  };

  std::uint64_t images_seen = 0;
  std::vector<Array> arrays;  ///< In the order of a .weights file.
};

/// The key also vouches for the plain layers, so that no change to the file goes unnoticed.
std::string encode_sealed_file(const SealedFile& file, const crypto::DeviceKey& key);

/// Throws InputError if the file is of another kind, has been changed, or needs another key.
SealedFile read_sealed_file(const std::filesystem::path& path, const crypto::DeviceKey& key);

// Both throw InputError if a chunk is not authentic.

/// The bytes of the array's floats.
std::vector<std::uint8_t> open_array(const SealedFile::Array& array, const crypto::DeviceKey& key);
/// The contents of a plain Darknet .weights file.
std::string unseal(const SealedFile& file, const crypto::DeviceKey& key);

}  // namespace edgevp::soc
