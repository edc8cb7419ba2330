// An instruction of RV32IM, Zbb or the bank, decoded once when its kernel is loaded.
#pragma once

#include <cstdint>

#include "models/pim/bit_operations.h"

namespace edgevp::pim {

/// Kept in groups, which the predicates of Instruction rely on.
// clang-format off
enum class Op : uint8_t {
  // Register and register.
  add, sub, sll, slt, sltu, bit_xor, srl, sra, bit_or, bit_and,
  bits,  ///< The BitOperation on rs1 and rs2 + immediate.
  // Register and immediate.
  addi, slli, slti, sltiu, xori, srli, srai, ori, andi,
  lui,  ///< Also auipc, whose result is known at load time.
  mul, mulh, mulhsu, mulhu, div, divu, rem, remu,
  mul_flat,  ///< A multiplication whose cost does not depend on its operands.
  mul_halves,  ///< One whose operands have 16 bits.
  lb, lh, lw, lbu, lhu,
  sb, sh, sw,
  beq, bne, blt, bge, bltu, bgeu,
  jal, jalr,
  add_to_stack,   ///< sp = rs1 + rs2 + immediate, checked against the tasklet's stack.
  sub_to_stack,   ///< sp = rs1 - rs2, likewise.
  routine,        ///< The immediate is a PIM_ROUTINE_*.
  service,        ///< The immediate is a PIM_SERVICE_*.
  illegal,
};
// clang-format on

/// Register numbers.
namespace reg {
inline constexpr uint8_t kZero = 0;
inline constexpr uint8_t kReturnAddress = 1;
inline constexpr uint8_t kStackPointer = 2;
inline constexpr uint8_t kA0 = 10;
inline constexpr uint8_t kA1 = 11;
inline constexpr uint8_t kA2 = 12;
inline constexpr uint8_t kDiscard = 32;  ///< Takes what is written to x0.
inline constexpr uint8_t kCount = 33;
}  // namespace reg

struct Instruction {
  Op op = Op::illegal;
  uint8_t rd = reg::kDiscard;
  uint8_t rs1 = reg::kZero;  ///< x0 where the instruction has no such operand.
  uint8_t rs2 = reg::kZero;
  uint32_t immediate = 0;  ///< For a branch or jal, the index of the target.
  uint32_t slots = 1;      ///< Issue slots on a DPU, apart from those that depend on operands.
  BitOperation bit_operation{};

  bool is_alu() const { return op <= Op::andi; }
  bool is_high_multiply() const { return op >= Op::mulh && op <= Op::mulhu; }
  bool is_division() const { return op >= Op::div && op <= Op::remu; }
  bool is_load() const { return op >= Op::lb && op <= Op::lhu; }
  bool is_store() const { return op >= Op::sb && op <= Op::sw; }
  bool is_branch() const { return op >= Op::beq && op <= Op::bgeu; }
  bool has_target() const { return is_branch() || op == Op::jal; }
  bool is_jump() const { return op == Op::jal || op == Op::jalr; }
  /// Its `rd` is an operand: the length.
  bool is_dma() const {
    return op == Op::service &&
           (immediate == PIM_SERVICE_DMA_READ || immediate == PIM_SERVICE_DMA_WRITE);
  }
  bool is(BitOperation operation) const { return op == Op::bits && bit_operation == operation; }
  bool reads(uint8_t number) const { return rs1 == number || rs2 == number; }

  /// Of a load or store.
  uint32_t access_bytes() const {
    return op == Op::lw || op == Op::sw ? 4 : op == Op::lh || op == Op::lhu || op == Op::sh ? 2 : 1;
  }
};

/// Decodes the word at `index` of a program of `length` words. A branch that leaves the program
/// goes to index `length`.
Instruction decode(uint32_t word, uint32_t index, uint32_t length);

}  // namespace edgevp::pim
