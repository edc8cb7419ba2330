#include "models/pim/program.h"

#include <fmt/format.h>

#include <cstring>

#include "models/common/error.h"
#include "models/pim/fusion.h"
#include "models/pim/memories.h"
#include "sw/devices/pim/kernel_file.h"

namespace edgevp::pim {

using abi::pim::KernelImage;

Program::Program(std::span<const uint8_t> elf) {
  const KernelImage image(elf);
  if (const char* defect = image.defect()) {
    throw InputError("the kernel {}", defect);
  }
  image.for_each_segment([&](const KernelImage::Segment& segment) {
    if (segment.address == PIM_IRAM_BASE && segment.memory_bytes <= PIM_IRAM_BYTES) {
      load_code(segment.contents);
    } else if (Wram::holds(segment.address, segment.memory_bytes) ||
               Mram::holds(segment.address, segment.memory_bytes)) {
      data_.push_back({segment.address, {segment.contents.begin(), segment.contents.end()}});
    } else {
      throw InputError("the kernel has {} bytes at {:#x}, outside IRAM, WRAM and MRAM",
                       segment.memory_bytes, segment.address);
    }
  });
  entry_ = index_of(image.entry());
  if (entry_ >= code_.size()) {
    throw InputError("the kernel's entry point, {:#x}, is outside its code", image.entry());
  }
  image.for_each_symbol([&](const KernelImage::Symbol& symbol) {
    if (symbol.is_function) {
      functions_[index_of(symbol.address)] = {std::string(symbol.name),
                                              index_of(symbol.address + symbol.bytes)};
    } else if (symbol.name == "__runtime_end") {
      runtime_end_ = index_of(symbol.address);
    } else if (symbol.name == "CLOCKS_PER_SEC" && Wram::holds(symbol.address, sizeof(uint32_t))) {
      clock_variable_ = symbol.address;
    }
  });
}

void Program::load_code(std::span<const uint8_t> bytes) {
  const auto length = uint32_t(bytes.size() / sizeof(uint32_t));
  code_.resize(length);
  for (uint32_t index = 0; index < length; ++index) {
    uint32_t word = 0;
    std::memcpy(&word, &bytes[index * sizeof word], sizeof word);
    code_[index] = decode(word, index, length);
  }
  fuse(code_);
  code_.emplace_back();
}

uint64_t Program::bytes() const {
  uint64_t total = code_.size() * sizeof(uint32_t);
  for (const Data& each : data_) {
    total += each.bytes.size();
  }
  return total;
}

std::string Program::function_at(uint32_t index) const {
  const auto next = functions_.upper_bound(index);
  if (next != functions_.begin() && index < std::prev(next)->second.end) {
    return std::prev(next)->second.name;
  }
  return fmt::format("{:#x}", address_of(index));
}

}  // namespace edgevp::pim
