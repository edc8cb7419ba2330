#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#ifdef __aarch64__
#include <arm_neon.h>
#endif

/// Four-lane vectors: NEON on AArch64, and portable code with the same bits elsewhere. Every
/// kernel is written once, on these types.
///
/// A load always reads four lanes, so an array must be readable 12 bytes past its end, as arena
/// blocks are. Stores are exact.
namespace edgevp::nn::simd {

inline constexpr size_t kLanes = 4;
inline constexpr size_t kRegisters = 32;
inline constexpr size_t kLineFloats = 16;

using F32x4 = float __attribute__((vector_size(16)));
using I32x4 = int32_t __attribute__((vector_size(16)));
using U32x4 = uint32_t __attribute__((vector_size(16)));

inline constexpr U32x4 kLaneIndex = {0, 1, 2, 3};

[[gnu::always_inline]] inline F32x4 splat(float value) {
  return F32x4{value, value, value, value};
}

template <typename Vector = F32x4>
[[gnu::always_inline]] inline Vector load(const void* from) {
  Vector vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

[[gnu::always_inline]] inline void store(float* to, F32x4 vector) {
  // NOLINTNEXTLINE(modernize-use-using): clang drops the alignment of an alias.
  typedef float Unaligned __attribute__((vector_size(16), aligned(4)));
  *reinterpret_cast<Unaligned*>(to) = vector;
}

/// The A53's own prefetcher follows only two streams, and a tile or a window has more.
[[gnu::always_inline]] inline void prefetch(const float* address) {
  __builtin_prefetch(address);
}

/// The lanes of `value` where `mask` is set, and zero elsewhere.
[[gnu::always_inline]] inline F32x4 keep(I32x4 mask, F32x4 value) {
  return reinterpret_cast<F32x4>(mask & reinterpret_cast<I32x4>(value));
}

#ifdef __aarch64__
/// sum + a x b, rounded once.
[[gnu::always_inline]] inline F32x4 fma(F32x4 sum, F32x4 a, F32x4 b) {
  return vfmaq_f32(sum, a, b);
}
/// The same in place, for tiles that fill the register file. As volatile assembly it stays where it
/// is written: GCC's own schedule hoists the loads above it, and then spills the sums.
[[gnu::always_inline]] inline void add_product(F32x4& sum, F32x4 a, F32x4 b) {
  F32x4 value = sum;
  asm volatile("fmla %0.4s, %1.4s, %2.4s" : "+w"(value) : "w"(a), "w"(b));
  sum = value;
}
/// Takes one lane of `b` for all four.
template <size_t Lane>
[[gnu::always_inline]] inline void add_lane_product(F32x4& sum, F32x4 a, F32x4 b) {
  F32x4 value = sum;
  asm volatile("fmla %0.4s, %1.4s, %2.s[%3]" : "+w"(value) : "w"(a), "w"(b), "i"(Lane));
  sum = value;
}
/// {a0 + a1, a2 + a3, b0 + b1, b2 + b3}
[[gnu::always_inline]] inline F32x4 add_pairs(F32x4 a, F32x4 b) {
  return vpaddq_f32(a, b);
}
[[gnu::always_inline]] inline F32x4 floor(F32x4 x) {
  return vrndmq_f32(x);
}
[[gnu::always_inline]] inline F32x4 sqrt(F32x4 x) {
  return vsqrtq_f32(x);
}
#else
inline F32x4 fma(F32x4 sum, F32x4 a, F32x4 b) {
  for (size_t lane = 0; lane < kLanes; ++lane) {
    sum[lane] = __builtin_fmaf(a[lane], b[lane], sum[lane]);
  }
  return sum;
}
inline void add_product(F32x4& sum, F32x4 a, F32x4 b) {
  sum = fma(sum, a, b);
}
template <size_t Lane>
void add_lane_product(F32x4& sum, F32x4 a, F32x4 b) {
  sum = fma(sum, a, splat(b[Lane]));
}
inline F32x4 add_pairs(F32x4 a, F32x4 b) {
  return F32x4{a[0] + a[1], a[2] + a[3], b[0] + b[1], b[2] + b[3]};
}
inline F32x4 floor(F32x4 x) {
  for (size_t lane = 0; lane < kLanes; ++lane) {
    x[lane] = __builtin_floorf(x[lane]);
  }
  return x;
}
inline F32x4 sqrt(F32x4 x) {
  for (size_t lane = 0; lane < kLanes; ++lane) {
    x[lane] = __builtin_sqrtf(x[lane]);
  }
  return x;
}
#endif

/// For functions that are too rare to deserve a vector form.
template <typename Function>
[[gnu::always_inline]] inline F32x4 each_lane(Function function, auto... vectors) {
  return F32x4{function(vectors[0]...), function(vectors[1]...), function(vectors[2]...),
               function(vectors[3]...)};
}

[[gnu::always_inline]] inline float add_lanes(F32x4 vector) {
  const F32x4 pairs = add_pairs(vector, vector);
  return pairs[0] + pairs[1];
}

/// e^x to within two units in the last place, for x clamped to [-80, 88]. NaN stays NaN.
[[gnu::always_inline]] inline F32x4 exp(F32x4 x) {
  constexpr float kRounder = 0x1.8p23F;  // Adding it leaves the nearest integer in the low bits.
  constexpr float kLog2E = 1.44269504F;
  constexpr float kLn2High = 0x1.62e4p-1F;
  constexpr float kLn2Low = 0x1.7f7d1cp-20F;
  constexpr float kTaylor[] = {1.F / 720, 1.F / 120, 1.F / 24, 1.F / 6, 1.F / 2, 1, 1};
  x = x < -80.F ? splat(-80) : x;
  x = x > 88.F ? splat(88) : x;
  const F32x4 shifted = fma(splat(kRounder), x, splat(kLog2E));
  const F32x4 power = shifted - kRounder;
  const F32x4 rest = fma(fma(x, power, splat(-kLn2High)), power, splat(-kLn2Low));
  F32x4 series = splat(1.F / 5040);
#pragma GCC unroll 7
  for (const float coefficient : kTaylor) {
    series = fma(splat(coefficient), series, rest);
  }
  return series * reinterpret_cast<F32x4>((reinterpret_cast<U32x4>(shifted) + 127) << 23);
}

/// A vector that lies wholly inside its array.
struct AllLanes {
  static void store(float* to, F32x4 vector) { simd::store(to, vector); }
  static F32x4 keep(F32x4 vector) { return vector; }
};

/// The last vector of an array, of which the first `count` lanes (1 to 4) are inside.
struct FirstLanes {
  size_t count;

  [[gnu::always_inline]] void store(float* to, F32x4 vector) const {
    if (count == kLanes) {
      simd::store(to, vector);
      return;
    }
    to[0] = vector[0];
    if (count > 1) {
      to[1] = vector[1];
    }
    if (count > 2) {
      to[2] = vector[2];
    }
  }
  F32x4 keep(F32x4 vector) const {
    return simd::keep(kLaneIndex < static_cast<uint32_t>(count), vector);
  }
};

/// Calls `body(i)` for i from 0 to Count - 1, each a constant of a type of its own.
template <size_t Count, typename Body>
[[gnu::always_inline]] inline void unroll(Body body) {
  [&]<size_t... Index>(std::index_sequence<Index...>) __attribute__((always_inline)) {
    (body(std::integral_constant<size_t, Index>{}), ...);
  }
  (std::make_index_sequence<Count>{});
}

/// Calls `body(offset, lanes)` for each vector of an array of `count` floats.
template <typename Body>
[[gnu::always_inline]] inline void for_each_vector(size_t count, Body body) {
  size_t at = 0;
  for (; at + kLanes <= count; at += kLanes) {
    body(at, AllLanes{});
  }
  if (at < count) {
    body(at, FirstLanes{count - at});
  }
}

/// Gives `produce(offset)` for each vector to `consume(offset, value, lanes)`. Four vectors are
/// produced before any is consumed, so that an in-order core can overlap their latencies.
template <typename Produce, typename Consume>
[[gnu::always_inline]] inline void pipeline(size_t count, Produce produce, Consume consume) {
  constexpr size_t kDepth = 4;
  size_t at = 0;
  for (; at + kDepth * kLanes <= count; at += kDepth * kLanes) {
    decltype(produce(at)) values[kDepth];
    unroll<kDepth>([&](auto v) { values[v] = produce(at + v * kLanes); });
    unroll<kDepth>([&](auto v) { consume(at + v * kLanes, values[v], AllLanes{}); });
  }
  for (; at < count; at += kLanes) {
    consume(at, produce(at), FirstLanes{count - at < kLanes ? count - at : kLanes});
  }
}

/// Fills `to` with `produce(offset)`, which may read `to` at that offset.
template <typename Produce>
[[gnu::always_inline]] inline void generate(float* to, size_t count, Produce produce) {
  pipeline(count, produce,
           [to](size_t at, F32x4 value, auto lanes) { lanes.store(to + at, value); });
}

/// The sum of `produce(offset)` over `count` elements.
template <typename Produce>
[[gnu::always_inline]] inline float sum(size_t count, Produce produce) {
  F32x4 total{};
  pipeline(count, produce,
           [&total](size_t, F32x4 value, auto lanes) { total += lanes.keep(value); });
  return add_lanes(total);
}

}  // namespace edgevp::nn::simd
