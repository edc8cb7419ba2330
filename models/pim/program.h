// A kernel made ready to run. It never changes, so all banks that hold it share one copy.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/pim/instruction.h"
#include "sw/devices/pim/bank.h"

namespace edgevp::pim {

class Program {
 public:
  /// Initial contents of WRAM or MRAM.
  struct Data {
    uint32_t address;
    std::vector<uint8_t> bytes;
  };

  /// Throws InputError if `elf` is no kernel, or does not fit a bank.
  explicit Program(std::span<const uint8_t> elf);

  /// IRAM, and one illegal instruction after it, where stray jumps end.
  std::span<const Instruction> code() const { return code_; }
  uint32_t entry() const { return entry_; }
  const std::vector<Data>& data() const { return data_; }
  /// Where the kernel keeps CLOCKS_PER_SEC, if it uses that.
  std::optional<uint32_t> clock_variable() const { return clock_variable_; }
  /// How much a load sends to each bank.
  uint64_t bytes() const;

  /// The function that holds the instruction at `index`, or its address if none does.
  std::string function_at(uint32_t index) const;
  /// Whether that function is the SDK's, so that its caller is what a user wants to know.
  bool is_runtime(uint32_t index) const { return index < runtime_end_; }

 private:
  struct Function {
    std::string name;
    uint32_t end;
  };

  void load_code(std::span<const uint8_t> bytes);

  std::vector<Instruction> code_;
  std::vector<Data> data_;
  std::map<uint32_t, Function> functions_;
  uint32_t entry_ = 0;
  uint32_t runtime_end_ = 0;
  std::optional<uint32_t> clock_variable_;
};

/// An instruction's place in Program::code(), from its address and back.
constexpr uint32_t index_of(uint32_t address) {
  return (address - PIM_IRAM_BASE) / 4;
}
constexpr uint32_t address_of(uint32_t index) {
  return PIM_IRAM_BASE + index * 4;
}

}  // namespace edgevp::pim
