#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

namespace edgevp::jobs {

/// Writes the firmware, the memory image of its job, and a qemu.sh that runs the two on QEMU.
void export_for_qemu(const std::filesystem::path& folder, const std::filesystem::path& firmware,
                     std::span<const std::byte> image, std::uint64_t dram_bytes);

}  // namespace edgevp::jobs
