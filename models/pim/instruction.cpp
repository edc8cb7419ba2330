#include "models/pim/instruction.h"

#include <array>

#include "models/pim/costs.h"
#include "sw/devices/pim/bank.h"

namespace edgevp::pim {
namespace {

enum Opcode : uint32_t {
  load = 0x03,
  fence = 0x0F,
  alu_immediate = 0x13,
  add_upper_to_pc = 0x17,
  store = 0x23,
  alu_register = 0x33,
  load_upper = 0x37,
  branch = 0x63,
  jump_register = 0x67,
  jump = 0x6F,
};

/// The fields of an instruction word.
struct Word {
  uint32_t raw;

  uint32_t bits(int low, int count) const { return (raw >> low) & ((1U << count) - 1); }
  uint32_t sign_from(int bit) const { return (raw >> 31) != 0 ? ~0U << bit : 0; }

  uint8_t rd() const { return bits(7, 5) == 0 ? reg::kDiscard : bits(7, 5); }
  uint8_t rs1() const { return bits(15, 5); }
  uint8_t rs2() const { return bits(20, 5); }
  uint32_t funct3() const { return bits(12, 3); }
  uint32_t funct7() const { return bits(25, 7); }
  uint32_t i_immediate() const { return sign_from(11) | bits(20, 11); }
  uint32_t s_immediate() const { return sign_from(11) | bits(25, 6) << 5 | bits(7, 5); }
  uint32_t u_immediate() const { return bits(12, 20) << 12; }
  uint32_t b_immediate() const {
    return sign_from(12) | bits(7, 1) << 11 | bits(25, 6) << 5 | bits(8, 4) << 1;
  }
  uint32_t j_immediate() const {
    return sign_from(20) | bits(12, 8) << 12 | bits(20, 1) << 11 | bits(21, 10) << 1;
  }
};

using ByFunct3 = std::array<Op, 8>;
constexpr Op kNone = Op::illegal;
constexpr uint32_t kAlternate = 0x20;  // The funct7 of sub and of arithmetic shifts.
constexpr ByFunct3 kLoads{Op::lb, Op::lh, Op::lw, kNone, Op::lbu, Op::lhu, kNone, kNone};
constexpr ByFunct3 kStores{Op::sb, Op::sh, Op::sw, kNone, kNone, kNone, kNone, kNone};
constexpr ByFunct3 kBranches{Op::beq, Op::bne, kNone, kNone, Op::blt, Op::bge, Op::bltu, Op::bgeu};
constexpr ByFunct3 kImmediates{Op::addi, Op::slli, Op::slti, Op::sltiu,
                               Op::xori, Op::srli, Op::ori,  Op::andi};
constexpr ByFunct3 kRegisters{Op::add,     Op::sll, Op::slt,    Op::sltu,
                              Op::bit_xor, Op::srl, Op::bit_or, Op::bit_and};
constexpr ByFunct3 kAlternates{Op::sub, kNone, kNone, kNone, kNone, Op::sra, kNone, kNone};
constexpr ByFunct3 kMultiplies{Op::mul, Op::mulh, Op::mulhsu, Op::mulhu,
                               Op::div, Op::divu, Op::rem,    Op::remu};

/// An instruction of Zbb is the words that are `match` under `mask`.
struct BitEncoding {
  BitOperation operation;
  uint32_t match;
  uint32_t mask;
};

constexpr uint32_t kTwoOperands = 0xFE00'707F;
constexpr uint32_t kOneOperand = 0xFFF0'707F;
constexpr std::array<BitEncoding, 17> kZbb{{
    {BitOperation::andn, 0x4000'7033, kTwoOperands},
    {BitOperation::orn, 0x4000'6033, kTwoOperands},
    {BitOperation::xnor, 0x4000'4033, kTwoOperands},
    {BitOperation::min, 0x0A00'4033, kTwoOperands},
    {BitOperation::minu, 0x0A00'5033, kTwoOperands},
    {BitOperation::max, 0x0A00'6033, kTwoOperands},
    {BitOperation::maxu, 0x0A00'7033, kTwoOperands},
    {BitOperation::rol, 0x6000'1033, kTwoOperands},
    {BitOperation::ror, 0x6000'5033, kTwoOperands},
    {BitOperation::ror, 0x6000'5013, kTwoOperands},
    {BitOperation::clz, 0x6000'1013, kOneOperand},
    {BitOperation::ctz, 0x6010'1013, kOneOperand},
    {BitOperation::cpop, 0x6020'1013, kOneOperand},
    {BitOperation::sext_b, 0x6040'1013, kOneOperand},
    {BitOperation::sext_h, 0x6050'1013, kOneOperand},
    {BitOperation::zext_h, 0x0800'4033, kOneOperand},
    {BitOperation::rev8, 0x6980'5013, kOneOperand},
}};

Instruction decode_bits(Word word, BitOperation operation) {
  const bool has_immediate = word.bits(0, 7) == alu_immediate;
  return {Op::bits,
          word.rd(),
          word.rs1(),
          has_immediate ? reg::kZero : word.rs2(),
          has_immediate ? word.rs2() : 0U,
          costs::bit_operation(operation),
          operation};
}

Instruction decode_alu_immediate(Word word) {
  Instruction result{kImmediates[word.funct3()], word.rd(), word.rs1(), 0, word.i_immediate()};
  if (result.op == Op::slli || result.op == Op::srli) {
    result.immediate = word.rs2();
    if (word.funct7() != 0) {
      result.op = result.op == Op::srli && word.funct7() == kAlternate ? Op::srai : Op::illegal;
    }
  } else if (result.op == Op::addi && result.rd == reg::kStackPointer) {
    result.op = Op::add_to_stack;
  }
  return result;
}

Instruction decode_alu_register(Word word) {
  Instruction result{Op::illegal, word.rd(), word.rs1(), word.rs2()};
  if (word.funct7() == 0) {
    result.op = kRegisters[word.funct3()];
  } else if (word.funct7() == kAlternate) {
    result.op = kAlternates[word.funct3()];
  } else if (word.funct7() == 1) {
    result.op = kMultiplies[word.funct3()];
    result.slots = result.is_high_multiply() ? costs::kMultiply64 : 0;
  }
  if (result.rd == reg::kStackPointer && (result.op == Op::add || result.op == Op::sub)) {
    result.op = result.op == Op::add ? Op::add_to_stack : Op::sub_to_stack;
  }
  return result;
}

Instruction decode_custom(Word word) {
  // By PIM_ROUTINE_*.
  static constexpr std::array kRoutineSlots{1U,
                                            costs::kAddF32,
                                            costs::kSubtractF32,
                                            costs::kMultiplyF32,
                                            costs::kDivideF32,
                                            costs::kAddF64,
                                            costs::kSubtractF64,
                                            costs::kMultiplyF64,
                                            costs::kDivideF64,
                                            costs::kDivide64,
                                            costs::kDivide64,
                                            costs::kDivide64,
                                            costs::kDivide64};
  constexpr uint32_t kCallAndReturn = 2;

  const uint32_t member = word.funct7();
  Instruction result{Op::illegal, word.rd(), word.rs1(), word.rs2(), member};
  if (word.funct3() == PIM_GROUP_SERVICE && member <= PIM_SERVICE_PRINT) {
    result.op = Op::service;
  } else if (word.funct3() == PIM_GROUP_ROUTINE && member < kRoutineSlots.size()) {
    result.op = Op::routine;
    result.slots = kRoutineSlots[member] - (member == PIM_ROUTINE_TASKLET_ID ? 0 : kCallAndReturn);
  } else if (word.funct3() == PIM_GROUP_BUILT_IN && member <= PIM_BUILT_IN_CMPB4) {
    result = decode_bits(word, BitOperation(member));
  }
  return result;
}

}  // namespace

Instruction decode(uint32_t raw, uint32_t index, uint32_t length) {
  const Word word{raw};
  const auto target = [&](uint32_t offset) {
    return offset % 4 == 0 ? std::min((index * 4 + offset) / 4, length) : length;
  };
  for (const auto& [operation, match, mask] : kZbb) {
    if ((raw & mask) == match) {
      return decode_bits(word, operation);
    }
  }
  switch (word.bits(0, 7)) {
    case load_upper:
      return {Op::lui, word.rd(), 0, 0, word.u_immediate()};
    case add_upper_to_pc:
      return {Op::lui, word.rd(), 0, 0, PIM_IRAM_BASE + index * 4 + word.u_immediate()};
    case jump:
      return {Op::jal, word.rd(), 0, 0, target(word.j_immediate())};
    case jump_register:
      return {word.funct3() == 0 ? Op::jalr : kNone, word.rd(), word.rs1(), 0, word.i_immediate()};
    case branch:
      return {kBranches[word.funct3()], reg::kDiscard, word.rs1(), word.rs2(),
              target(word.b_immediate())};
    case load:
      return {kLoads[word.funct3()], word.rd(), word.rs1(), 0, word.i_immediate()};
    case store:
      return {kStores[word.funct3()], reg::kDiscard, word.rs1(), word.rs2(), word.s_immediate()};
    case alu_immediate:
      return decode_alu_immediate(word);
    case alu_register:
      return decode_alu_register(word);
    case fence:
      return {Op::addi};
    case PIM_OPCODE:
      return decode_custom(word);
    default:
      return {};
  }
}

}  // namespace edgevp::pim
