#include "sw/nn/kernels/copy.h"

#include <algorithm>
#include <array>

#include "sw/nn/kernels/parallel.h"
#include "sw/nn/kernels/simd.h"

namespace edgevp::nn {
namespace {

using namespace simd;

using WordSquare = std::array<U32x4, kLanes>;

/// Loads 16 bytes from each of four rows and transposes them as 32-bit words.
template <typename Element>
[[gnu::always_inline]] inline WordSquare load_transposed(const Element* const* rows, size_t at) {
  using U64x2 = uint64_t __attribute__((vector_size(16)));
  WordSquare in;
  unroll<kLanes>([&](auto row) { in[row] = load<U32x4>(rows[row] + at); });
  const auto even = [](U32x4 a, U32x4 b) {
    return U64x2(__builtin_shufflevector(a, b, 0, 4, 1, 5));
  };
  const auto odd = [](U32x4 a, U32x4 b) {
    return U64x2(__builtin_shufflevector(a, b, 2, 6, 3, 7));
  };
  const auto low = [](U64x2 a, U64x2 b) { return U32x4(__builtin_shufflevector(a, b, 0, 2)); };
  const auto high = [](U64x2 a, U64x2 b) { return U32x4(__builtin_shufflevector(a, b, 1, 3)); };
  const U64x2 first[] = {even(in[0], in[1]), even(in[2], in[3])};
  const U64x2 second[] = {odd(in[0], in[1]), odd(in[2], in[3])};
  return {low(first[0], first[1]), high(first[0], first[1]), low(second[0], second[1]),
          high(second[0], second[1])};
}

[[gnu::always_inline]] inline F32x4 column_of(const WordSquare& square, size_t column,
                                              const float* /*type*/) {
  return reinterpret_cast<F32x4>(square[column]);
}

/// The two-part reciprocal gives the correctly rounded quotient of every byte, without a division.
[[gnu::always_inline]] inline F32x4 column_of(const WordSquare& square, size_t column,
                                              const uint8_t* /*type*/) {
  constexpr float kHigh = 1.F / 255;
  constexpr auto kLow = static_cast<float>(1.0 / 255 - kHigh);
  const U32x4 pixels = (square[column / 4] >> (column % 4 * 8)) & 0xFF;
  const F32x4 value = __builtin_convertvector(reinterpret_cast<I32x4>(pixels), F32x4);
  return fma(value * kLow, value, splat(kHigh));
}

/// Transposes `rows` rows of `columns` elements, wherever `row_at` finds them. It takes 16 rows at
/// a time, so that it completes each cache line of the result while it holds it.
template <typename Element, typename RowAt>
void interleave(float* to, size_t rows, size_t columns, RowAt row_at) {
  constexpr size_t kBand = 16;
  constexpr size_t kColumns = sizeof(U32x4) / sizeof(Element);
  for (size_t first = 0; first < rows; first += kBand) {
    const size_t band = std::min(kBand, rows - first);
    std::array<const Element*, kBand> from;
    for (size_t row = 0; row < kBand; ++row) {
      from[row] = row_at(first + std::min(row, band - 1));
    }
    size_t column = 0;
    for (; band == kBand && column + kColumns <= columns; column += kColumns) {
      unroll<kBand / kLanes>([&](auto group) {
        const WordSquare square = load_transposed(&from[group * kLanes], column);
        float* out = to + column * rows + first + group * kLanes;
        unroll<kColumns>([&](auto c) { store(out + c * rows, column_of(square, c, from[0])); });
      });
    }
    for (; column < columns; column += kColumns) {
      for_each_vector(band, [&](size_t row, auto lanes) {
        const WordSquare square = load_transposed(&from[row], column);
        unroll<kColumns>([&](auto c) {
          if (column + c < columns) {
            lanes.store(to + (column + c) * rows + first + row, column_of(square, c, from[0]));
          }
        });
      });
    }
  }
}

}  // namespace

void fill(float* to, size_t count, float value) {
  parallel(count, 1, kLineFloats, [=](size_t first, size_t end) {
    generate(to + first, end - first, [value](size_t) { return splat(value); });
  });
}

void copy(float* to, const float* from, size_t count) {
  generate(to, count, [from](size_t at) { return load(from + at); });
}

void add_to(float* to, const float* from, size_t count, float factor) {
  parallel(count, 1, kLineFloats, [=](size_t first, size_t end) {
    generate(to + first, end - first, [=, a = to + first, b = from + first](size_t at) {
      return fma(load(a + at), load(b + at), splat(factor));
    });
  });
}

void transpose(float* to, const float* from, size_t rows, size_t columns) {
  if (rows == 1 || columns == 1) {
    copy(to, from, rows * columns);
    return;
  }
  transpose(to, from, rows, columns, columns);
}

void transpose(float* to, const float* from, size_t rows, size_t columns, size_t stride) {
  interleave<float>(to, rows, columns, [=](size_t row) { return from + row * stride; });
}

void gather_samples(float* to, const float* samples, size_t size, const uint32_t* indices,
                    size_t batch) {
  interleave<float>(to, batch, size, [=](size_t row) { return samples + indices[row] * size; });
}

void gather_samples(float* to, const uint8_t* samples, size_t size, const uint32_t* indices,
                    size_t batch) {
  interleave<uint8_t>(to, batch, size, [=](size_t row) { return samples + indices[row] * size; });
}

}  // namespace edgevp::nn
