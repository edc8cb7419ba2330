#include "models/pim/operand_facts.h"

#include <bit>

namespace edgevp::pim {
namespace {

constexpr uint64_t kCalleeSaved = 0x0FFC'0301;  // x0, s0-s1, s2-s11

/// How many bits hold the instruction's result, signed or unsigned.
int result_bits(const Instruction& instruction, const OperandFacts& before) {
  const auto immediate = int32_t(instruction.immediate);
  switch (instruction.op) {
    case Op::lb:
    case Op::lbu:
      return 8;
    case Op::lh:
    case Op::lhu:
      return 16;
    case Op::andi:
      return int(std::bit_width(instruction.immediate));
    case Op::srli:
    case Op::srai:
      return 32 - immediate;
    case Op::addi:
      if (instruction.rs1 == reg::kZero) {
        return immediate >= INT8_MIN && immediate <= UINT8_MAX ? 8 : 16;
      }
      return immediate != 0 || !before.is_half(instruction.rs1) ? 32
             : before.is_byte(instruction.rs1)                  ? 8
                                                                : 16;
    default:
      return instruction.is(BitOperation::sext_b)                                           ? 8
             : instruction.is(BitOperation::sext_h) || instruction.is(BitOperation::zext_h) ? 16
                                                                                            : 32;
  }
}

/// A counter also starts as a constant, so only the forms that build one count.
bool yields_constant(std::span<const Instruction> code, size_t index) {
  const Instruction& instruction = code[index];
  if (instruction.op != Op::addi) {
    return instruction.op == Op::lui;
  }
  for (size_t earlier = index; earlier > 0 && instruction.rs1 != reg::kZero; --earlier) {
    if (code[earlier - 1].rd == instruction.rs1) {
      return code[earlier - 1].op == Op::lui;
    }
  }
  return instruction.rs1 == reg::kZero;
}

OperandFacts facts_after(std::span<const Instruction> code, size_t index, OperandFacts facts) {
  const Instruction& instruction = code[index];
  if (instruction.is_dma()) {
    return facts;
  }
  if (instruction.is_jump() && instruction.rd != reg::kDiscard) {
    return {facts.bytes & kCalleeSaved, facts.constants & kCalleeSaved,
            facts.halves & kCalleeSaved};
  }
  const auto assign = [&](uint64_t set, bool member) {
    return (set & ~(uint64_t{1} << instruction.rd)) | uint64_t{member} << instruction.rd;
  };
  const int bits = result_bits(instruction, facts);
  return {assign(facts.bytes, bits <= 8), assign(facts.constants, yields_constant(code, index)),
          assign(facts.halves, bits <= 16)};
}

}  // namespace

std::vector<OperandFacts> find_operand_facts(std::span<const Instruction> code) {
  std::vector<OperandFacts> facts(code.size());
  std::vector<bool> reached(code.size());
  std::vector<size_t> pending;
  const auto flow = [&](size_t to, OperandFacts incoming) {
    if (to >= code.size()) {
      return;
    }
    if (reached[to]) {
      incoming = {incoming.bytes & facts[to].bytes, incoming.constants & facts[to].constants,
                  incoming.halves & facts[to].halves};
    }
    if (!reached[to] || incoming != facts[to]) {
      reached[to] = true;
      facts[to] = incoming;
      pending.push_back(to);
    }
  };

  // Whatever nothing flows into starts a function, or a case of a jump table.
  for (size_t start = 0; start < code.size(); ++start) {
    if (!reached[start]) {
      flow(start, {});
    }
    while (!pending.empty()) {
      const size_t index = pending.back();
      pending.pop_back();
      const Instruction& instruction = code[index];
      const bool is_call = instruction.is_jump() && instruction.rd != reg::kDiscard;
      const OperandFacts after = facts_after(code, index, facts[index]);
      if (instruction.has_target()) {
        flow(instruction.immediate, is_call ? OperandFacts{} : after);
      }
      if (is_call || !instruction.is_jump()) {
        flow(index + 1, after);
      }
    }
  }
  return facts;
}

}  // namespace edgevp::pim
