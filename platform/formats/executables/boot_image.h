/// The flat images that a board boots.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace edgevp::formats {

/// A kernel in Linux's arm64 `Image` format.
struct KernelImage {
  static constexpr std::uint64_t kAlignment = 2 << 20;

  std::string bytes;
  std::uint64_t offset = 0;        ///< Of its first byte, from a multiple of `kAlignment`.
  std::uint64_t memory_bytes = 0;  ///< With its variables.
};

/// What a boot flash holds.
struct FlashImage {
  std::string bytes;
  bool is_u_boot = false;  ///< U-Boot is its first stage.
};

// Either file may be gzipped. One for another machine or in another format, or one of more than
// `max_bytes`, is refused with an InputError that says so.
KernelImage read_kernel_image(const std::filesystem::path& path, std::uint64_t max_bytes);
FlashImage read_flash_image(const std::filesystem::path& path, std::uint64_t max_bytes);

}  // namespace edgevp::formats
