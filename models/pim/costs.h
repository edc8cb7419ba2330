// What operations cost on a DPU, in issue slots. The DPU multiplies and divides a bit at a time, in
// library routines, and has no floating-point unit; each figure includes the call and the return.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "models/pim/bit_operations.h"

namespace edgevp::pim::costs {

/// One step for each bit of the smaller operand, compared unsigned.
constexpr uint32_t multiply(uint32_t a, uint32_t b) {
  return 7 + std::bit_width(std::min(a, b) | 1U);
}

/// Operands of 16 bits are multiplied in line, from four products of bytes. The first is the whole
/// answer if both are below 256.
constexpr uint32_t multiply_halves(uint32_t a, uint32_t b) {
  return (a | b) <= UINT8_MAX ? 1 : 7;
}

/// One slot, unless a DPU has no such instruction.
constexpr uint32_t bit_operation(BitOperation operation) {
  using enum BitOperation;
  if (operation >= min && operation <= maxu) {
    return 2;  // A move, a branch, and half the time another move.
  }
  return operation == ctz ? 3 : operation == rev8 ? 4 : 1;
}

/// One step for each bit of the quotient.
constexpr uint32_t divide_unsigned(uint32_t dividend, uint32_t divisor) {
  const int steps = int(std::bit_width(dividend)) - int(std::bit_width(divisor));
  return steps < 0 ? 6 : 9 + steps;
}

constexpr uint32_t divide_signed(int32_t dividend, int32_t divisor) {
  const auto magnitude = [](int32_t value) {
    return value < 0 ? 0U - uint32_t(value) : uint32_t(value);
  };
  const uint32_t signs = dividend < 0 ? 3 : divisor < 0 ? 2 : 0;
  return divide_unsigned(magnitude(dividend), magnitude(divisor)) + 7 + signs;
}

/// The compiler turns this division into a multiplication, which hides the divisor: a quotient of
/// half the word is assumed.
inline constexpr uint32_t kDivideByConstant = divide_unsigned(1U << 16, 1);

/// The vendor's compiler of 2021 puts the carry into a register, and branches on that. So end the
/// inner loops that LLVM turns into a count from minus their length up to 0.
inline constexpr uint32_t kBranchOnCarry = 2;

/// A DMA's length goes into the top byte of its WRAM address, unless it is a constant.
inline constexpr uint32_t kEncodeDmaLength = 3;

// Averages over random operands, from published throughputs.
inline constexpr uint32_t kMultiply64 = 130;
inline constexpr uint32_t kDivide64 = 243;
inline constexpr uint32_t kAddF32 = 66;
inline constexpr uint32_t kSubtractF32 = 71;
inline constexpr uint32_t kMultiplyF32 = 180;
inline constexpr uint32_t kDivideF32 = 1020;
inline constexpr uint32_t kAddF64 = 99;
inline constexpr uint32_t kSubtractF64 = 106;
inline constexpr uint32_t kMultiplyF64 = 650;
inline constexpr uint32_t kDivideF64 = 2200;

/// Assumed: the DPU's printf copies format and arguments to a buffer, and the host formats them.
inline constexpr uint32_t kPrintPerByte = 8;

}  // namespace edgevp::pim::costs
