#include "models/cpu/translator/saturating.h"

#include <algorithm>
#include <bit>

#include "models/cpu/architecture/bits.h"

namespace edgevp::cpu {
namespace {

using Wide = __int128;

constexpr Encoding kRoundingShift = "0qus 1110 ss1m mmmm 0101 11nn nnnd dddd";
constexpr Encoding kScalarRoundingNarrow = "01u1 1111 0hhh hiii 100o 11nn nnnd dddd";
constexpr Encoding kMultiplyAccumulate = "0q0s 1110 ss1m mmmm 10o1 00nn nnnd dddd";
constexpr Encoding kScalarMultiply = "0101 1110 ss1m mmmm 1101 00nn nnnd dddd";
constexpr Encoding kMultiplyAccumulateElement = "0q0s 1111 sslm mmmm 0o11 h0nn nnnd dddd";

Wide lane(const Vector& vector, unsigned index, unsigned width, bool is_signed = true) {
  const std::uint64_t value =
      (vector[index * width / 64] >> (index * width % 64)) & low_bits(width);
  return is_signed ? Wide{sign_extend(value, width)} : Wide{value};
}

/// Collects a result lane by lane, and whether any of them saturated.
struct Saturator {
  Vector result{};
  bool saturated = false;

  Wide clamp(Wide value, unsigned width, bool is_signed = true) {
    const Wide most = low_bits(is_signed ? width - 1 : width);
    const Wide clamped = std::clamp(value, is_signed ? -most - 1 : 0, most);
    saturated |= clamped != value;
    return clamped;
  }

  void set(unsigned index, Wide value, unsigned width, bool is_signed = true) {
    const auto bits = static_cast<std::uint64_t>(clamp(value, width, is_signed)) & low_bits(width);
    result[index * width / 64] |= bits << (index * width % 64);
  }
};

/// Shifts left, or right with rounding if `amount` is negative. Exact unless the result is beyond
/// 64 bits, in which case it stays beyond them.
Wide rounding_shift(Wide value, int amount) {
  if (amount < 0) {
    const int right = std::min(-amount, 66);
    return (value + (Wide{1} << (right - 1))) >> right;
  }
  constexpr Wide kBeyond = Wide{1} << 64;
  for (int done = 0; done < amount && -kBeyond < value && value < kBeyond; ++done) {
    value *= 2;
  }
  return value;
}

void shift_by_register(std::uint32_t word, const Vector& values, const Vector& amounts,
                       Saturator& out) {
  const unsigned width = 8U << field(word, 23, 22);
  const unsigned lanes = bit(word, 28) ? 1 : (bit(word, 30) ? 128 : 64) / width;
  const bool is_signed = !bit(word, 29);
  for (unsigned index = 0; index < lanes; ++index) {
    const auto amount = static_cast<int>(lane(amounts, index * width / 8, 8));
    out.set(index, rounding_shift(lane(values, index, width, is_signed), amount), width, is_signed);
  }
}

void narrow(std::uint32_t word, const Vector& values, Saturator& out) {
  const unsigned width = 4U << std::bit_width(field(word, 22, 19));
  const int amount = static_cast<int>(field(word, 22, 16)) - static_cast<int>(2 * width);
  const bool signed_source = !bit(word, 29) || !bit(word, 12);
  out.set(0, rounding_shift(lane(values, 0, 2 * width, signed_source), amount), width,
          !bit(word, 29));
}

void multiply_long(std::uint32_t word, const Engine& registers, Saturator& out) {
  const unsigned width = 8U << field(word, 23, 22);
  const bool is_scalar = bit(word, 28);
  const unsigned lanes = is_scalar ? 1 : 64 / width;
  const unsigned first = !is_scalar && bit(word, 30) ? lanes : 0;
  const bool by_element = bit(word, 24);
  const bool short_element = by_element && width == 16;
  const unsigned element =
      (field(word, 11, 11) << 2 | field(word, 21, 20)) >> (short_element ? 0 : 1);
  const bool subtract = bit(word, by_element ? 14 : 13);

  const Vector left = registers.vector(field(word, 9, 5));
  const Vector right = registers.vector(field(word, short_element ? 19 : 20, 16));
  const Vector sums =
      kScalarMultiply.matches(word) ? Vector{} : registers.vector(field(word, 4, 0));
  for (unsigned index = 0; index < lanes; ++index) {
    const Wide product = out.clamp(2 * lane(left, first + index, width) *
                                       lane(right, by_element ? element : first + index, width),
                                   2 * width);
    out.set(index, lane(sums, index, 2 * width) + (subtract ? -product : product), 2 * width);
  }
}

}  // namespace

bool is_saturating_gap(std::uint32_t word) {
  if (bit(word, 28) && !bit(word, 30)) {
    return false;  // Scalar floating point, whose encodings resemble these.
  }
  return kRoundingShift.matches(word) || kScalarRoundingNarrow.matches(word) ||
         kMultiplyAccumulate.matches(word) || kScalarMultiply.matches(word) ||
         kMultiplyAccumulateElement.matches(word);
}

void execute_saturating(std::uint32_t word, Engine& registers) {
  constexpr std::uint32_t kCumulativeSaturation = 1U << 27;
  const Vector source = registers.vector(field(word, 9, 5));
  Saturator out;
  if (kRoundingShift.matches(word)) {
    shift_by_register(word, source, registers.vector(field(word, 20, 16)), out);
  } else if (kScalarRoundingNarrow.matches(word)) {
    narrow(word, source, out);
  } else {
    multiply_long(word, registers, out);
  }
  registers.set_vector(field(word, 4, 0), out.result);
  if (out.saturated) {
    registers.set_fpsr(registers.fpsr() | kCumulativeSaturation);
  }
}

}  // namespace edgevp::cpu
