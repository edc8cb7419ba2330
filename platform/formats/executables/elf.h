#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "platform/formats/executables/symbols.h"

namespace edgevp::formats {

enum class Machine {
  aarch64,  ///< Firmware of the ARM core.
  rv32,     ///< A kernel of the PIM banks.
};

/// A loadable segment: `bytes` at `address`, then zeros up to `memory_size`.
struct Segment {
  uint64_t address = 0;          ///< Where a loader puts it: the physical address.
  uint64_t virtual_address = 0;  ///< Where the program uses it.
  uint64_t memory_size = 0;
  std::vector<uint8_t> bytes;
  bool is_executable = false;
  bool is_writable = false;
};

struct Executable {
  uint64_t entry = 0;
  std::vector<Segment> segments;  ///< At least one, and none is empty.
  SymbolTable symbols;            ///< Empty if the file is stripped.
};

/// Reads a bare-metal ELF executable. Throws InputError, with the cause, for any other file.
Executable read_elf(const std::filesystem::path& path, Machine machine);

}  // namespace edgevp::formats
