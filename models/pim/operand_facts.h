// What the compiler must have known about each instruction's operands. A DPU's compiler picks
// cheaper instructions from the same knowledge.
#pragma once

#include <span>
#include <vector>

#include "models/pim/instruction.h"

namespace edgevp::pim {

/// Sets of registers, a bit for each.
struct OperandFacts {
  uint64_t bytes = 1;      ///< The value fits in 8 bits, signed or unsigned.
  uint64_t constants = 1;  ///< The value does not depend on any input.
  uint64_t halves = 1;     ///< The value fits in 16 bits.

  bool is_byte(uint8_t number) const { return (bytes >> number & 1) != 0; }
  bool is_half(uint8_t number) const { return (halves >> number & 1) != 0; }
  bool is_constant(uint8_t number) const { return (constants >> number & 1) != 0; }
  bool operator==(const OperandFacts&) const = default;
};

/// For each instruction, what holds before it on every path from the start of its function.
std::vector<OperandFacts> find_operand_facts(std::span<const Instruction> code);

}  // namespace edgevp::pim
