// The instructions beyond RV32IM that compute on registers: RISC-V's Zbb, most of which a DPU has
// too, and the DPU's built-ins.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "sw/devices/pim/bank.h"

namespace edgevp::pim {

/// The first are numbered as PIM_BUILT_IN_*; below `nand` are the products of two bytes.
// clang-format off
enum class BitOperation : uint8_t {
  nand = PIM_BUILT_IN_NAND, nor, lsl1, lsr1, lslx, lsrx, clo, cmpb4,
  andn, orn, xnor, min, minu, max, maxu, rol, ror, clz, ctz, cpop, sext_b, sext_h, zext_h, rev8,
};
// clang-format on
static_assert(int(BitOperation::cmpb4) == PIM_BUILT_IN_CMPB4);

/// `which` is a PIM_BYTE_*.
constexpr int32_t byte_of(uint32_t value, uint32_t which) {
  const auto byte = uint8_t(which == PIM_BYTE_UH || which == PIM_BYTE_SH ? value >> 8 : value);
  return which >= PIM_BYTE_SL ? int8_t(byte) : byte;
}

constexpr uint32_t equal_bytes(uint32_t a, uint32_t b) {
  uint32_t result = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    result |= uint32_t{uint8_t((a ^ b) >> shift) == 0} << shift;
  }
  return result;
}

constexpr uint32_t apply(BitOperation operation, uint32_t a, uint32_t b) {
  using enum BitOperation;
  const int shift = int(b % 32);
  // clang-format off
  switch (operation) {
    case nand:   return ~(a & b);
    case nor:    return ~(a | b);
    case lsl1:   return ~(~a << shift);
    case lsr1:   return ~(~a >> shift);
    case lslx:   return uint64_t{a} << shift >> 32;
    case lsrx:   return uint64_t{a} << 32 >> shift;
    case clo:    return std::countl_one(a);
    case cmpb4:  return equal_bytes(a, b);
    case andn:   return a & ~b;
    case orn:    return a | ~b;
    case xnor:   return ~(a ^ b);
    case min:    return std::min(int32_t(a), int32_t(b));
    case minu:   return std::min(a, b);
    case max:    return std::max(int32_t(a), int32_t(b));
    case maxu:   return std::max(a, b);
    case rol:    return std::rotl(a, shift);
    case ror:    return std::rotr(a, shift);
    case clz:    return std::countl_zero(a);
    case ctz:    return std::countr_zero(a);
    case cpop:   return std::popcount(a);
    case sext_b: return int8_t(a);
    case sext_h: return int16_t(a);
    case zext_h: return uint16_t(a);
    case rev8:   return __builtin_bswap32(a);
  }
  // clang-format on
  return byte_of(a, uint32_t(operation) / 4) * byte_of(b, uint32_t(operation) % 4);
}

}  // namespace edgevp::pim
