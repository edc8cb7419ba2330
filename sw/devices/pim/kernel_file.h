// The file format of a PIM kernel: a 32-bit RISC-V ELF executable with its symbols. The driver
// reads it to find variables, and the controller to load it.
#pragma once

#include <elf.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "sw/devices/pim/bank.h"

namespace edgevp::abi::pim {

inline constexpr size_t kMaxKernelBytes = size_t{128} << 20;

/// A view of a kernel's bytes, which may be damaged: every access stays inside them.
class KernelImage {
 public:
  struct Segment {
    uint32_t address;
    uint32_t memory_bytes;  ///< What lies beyond `contents` is zero.
    std::span<const uint8_t> contents;
  };

  struct Symbol {
    std::string_view name;
    uint32_t address;
    uint32_t bytes;
    bool is_function;
  };

  KernelImage() = default;
  explicit KernelImage(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  std::span<const uint8_t> bytes() const { return bytes_; }
  uint32_t entry() const { return header().e_entry; }

  /// Why this is no kernel, as a predicate ("is truncated"), or null.
  const char* defect() const {
    const Elf32_Ehdr elf = header();
    if (__builtin_memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0) {
      return "is not an ELF file";
    }
    if (elf.e_ident[EI_CLASS] != ELFCLASS32 || elf.e_machine != kRiscV || elf.e_type != ET_EXEC) {
      return "was built for another processor: build it with `edgevp cc --dpu`";
    }
    if (!holds(elf.e_phoff, elf.e_phnum * sizeof(Elf32_Phdr)) ||
        !holds(elf.e_shoff, elf.e_shnum * sizeof(Elf32_Shdr))) {
      return "is truncated";
    }
    for (size_t index = 0; index < elf.e_phnum; ++index) {
      const Elf32_Phdr segment = program_header(index);
      if (segment.p_type == PT_LOAD && segment.p_filesz != 0 &&
          (!holds(segment.p_offset, segment.p_filesz) || segment.p_filesz > segment.p_memsz)) {
        return "has a damaged segment";
      }
    }
    const std::optional<Symbol> format = find("__kernel_format");
    if (!format) {
      return "is stripped, or was not built with `edgevp cc --dpu`";
    }
    return format->address == PIM_KERNEL_FORMAT ? nullptr
                                                : "was built by another version: build it again";
  }

  template <typename Visit>
  void for_each_segment(Visit visit) const {
    for (size_t index = 0; index < header().e_phnum; ++index) {
      const Elf32_Phdr segment = program_header(index);
      if (segment.p_type == PT_LOAD && segment.p_memsz != 0) {
        visit(Segment{segment.p_vaddr, segment.p_memsz, slice(segment.p_offset, segment.p_filesz)});
      }
    }
  }

  template <typename Visit>
  void for_each_symbol(Visit visit) const {
    for (size_t index = 0; index < header().e_shnum; ++index) {
      const Elf32_Shdr table = section_header(index);
      if (table.sh_type != SHT_SYMTAB) {
        continue;
      }
      const uint64_t names = section_header(table.sh_link).sh_offset;
      const size_t count = slice(table.sh_offset, table.sh_size).size() / sizeof(Elf32_Sym);
      for (size_t each = 0; each < count; ++each) {
        const auto symbol = read<Elf32_Sym>(table.sh_offset + each * sizeof(Elf32_Sym));
        visit(Symbol{string_at(names + symbol.st_name), symbol.st_value, symbol.st_size,
                     ELF32_ST_TYPE(symbol.st_info) == STT_FUNC});
      }
      return;
    }
  }

  /// Global symbols come last in the table, so one of them wins over a local of the same name.
  std::optional<Symbol> find(std::string_view name) const {
    std::optional<Symbol> found;
    for_each_symbol([&](const Symbol& symbol) {
      if (!name.empty() && symbol.name == name) {
        found = symbol;
      }
    });
    return found;
  }

 private:
  static constexpr uint16_t kRiscV = 243;
  static constexpr size_t kMaxNameBytes = 1024;

  bool holds(uint64_t offset, uint64_t count) const { return offset + count <= bytes_.size(); }

  std::span<const uint8_t> slice(uint64_t offset, uint64_t count) const {
    return holds(offset, count) ? bytes_.subspan(offset, count) : std::span<const uint8_t>{};
  }

  template <typename T>
  T read(uint64_t offset) const {
    T value{};
    if (holds(offset, sizeof(T))) {
      __builtin_memcpy(&value, bytes_.data() + offset, sizeof(T));
    }
    return value;
  }

  std::string_view string_at(uint64_t offset) const {
    size_t length = 0;
    while (length < kMaxNameBytes && read<char>(offset + length) != 0) {
      ++length;
    }
    return {reinterpret_cast<const char*>(slice(offset, length).data()), length};
  }

  Elf32_Ehdr header() const { return read<Elf32_Ehdr>(0); }
  Elf32_Phdr program_header(size_t index) const {
    return read<Elf32_Phdr>(header().e_phoff + index * sizeof(Elf32_Phdr));
  }
  Elf32_Shdr section_header(size_t index) const {
    return read<Elf32_Shdr>(header().e_shoff + index * sizeof(Elf32_Shdr));
  }

  std::span<const uint8_t> bytes_;
};

}  // namespace edgevp::abi::pim
