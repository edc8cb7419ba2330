/// What the loader tells the PSCI firmware.
#pragma once

#include <cstdint>

namespace edgevp::abi::psci {

/// The firmware's variable that holds the block.
inline constexpr const char* kBootBlockSymbol = "psci_boot_block";

struct BootBlock {
  std::uint64_t entry;        ///< Of the kernel or the boot loader.
  std::uint64_t device_tree;  ///< Its address, which they get in x0.
};

}  // namespace edgevp::abi::psci
