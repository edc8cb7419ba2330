// Every operator on every type, for a bank and for the host to compute alike.
#pragma once

#include <stdint.h>

enum { kResultsPerPair = 80 };

#define INTEGER_RESULTS(Signed, Unsigned, bits)                               \
  {                                                                           \
    const Unsigned ua = (Unsigned)a, ub = (Unsigned)b;                        \
    const Signed sa = (Signed)a, sb = (Signed)b;                              \
    *out++ = ua + ub, *out++ = ua - ub, *out++ = ua * ub;                     \
    *out++ = (ua & ub) ^ (ua | 0x7F0) ^ ~ub;                                  \
    *out++ = ua << (ub % (bits)), *out++ = ua >> (ub % (bits));               \
    *out++ = sa >> (ub % (bits)), *out++ = (sa >> 5) ^ (ua >> 7) ^ (ua << 3); \
    *out++ = (sa < sb) + 2 * (ua < ub) + 4 * (sa < -7) + 8 * (ua < 1000);     \
    *out++ = sa / 7, *out++ = ua % 1000;                                      \
    *out++ = sa < sb ? sa : sb, *out++ = sa > sb ? sa : sb;                   \
    *out++ = ua < ub ? ua : ub, *out++ = ua > ub ? ua : ub;                   \
    *out++ = ua << (ub % (bits)) | ua >> (-ub % (bits));                      \
    *out++ = ua >> (ub % (bits)) | ua << (-ub % (bits));                      \
    *out++ = (ua >> 9 | ua << ((bits)-9)) + (ua & ~ub) + 3 * (ub | ~ua);      \
    *out++ = (sa & -4096) + (ub & 1) + 2 * (sa == -1) + 4 * (ua != 1U << 31); \
    if (ub != 0 && sb != -1) {                                                \
      *out++ = ua / ub, *out++ = (ua + 1) % ub;                               \
      *out++ = sa / sb, *out++ = (sa ^ 1) % sb;                               \
    }                                                                         \
  }

#define FLOAT_RESULTS(Float, Bits)                                         \
  {                                                                        \
    const Float x = (Float)(int64_t)a / 1024, y = (Float)(int32_t)(b | 1); \
    const Float values[] = {x + y, x - y, x * y, x / y, x < y ? x : y};    \
    for (int index = 0; index < 5; ++index) {                              \
      Bits bits;                                                           \
      __builtin_memcpy(&bits, &values[index], sizeof bits);                \
      *out++ = bits;                                                       \
    }                                                                      \
    *out++ = (int64_t)x;                                                   \
  }

static inline void compute_results(uint64_t a, uint64_t b, uint64_t* out) {
  INTEGER_RESULTS(int32_t, uint32_t, 32)
  INTEGER_RESULTS(int64_t, uint64_t, 64)
  FLOAT_RESULTS(float, uint32_t)
  FLOAT_RESULTS(double, uint64_t)
  *out++ = (int64_t)(int32_t)a * (int32_t)b;
  *out++ = (int64_t)(int32_t)a * (int64_t)(uint32_t)b;
  *out++ = (long)(int32_t)a * (int32_t)b >> 24;
  *out++ = __builtin_popcountl(a), *out++ = __builtin_bswap64(a);
  *out++ = __builtin_clzl(a | 1), *out++ = __builtin_ctzl(a | 1UL << 63);
  *out++ = (int8_t)(a + b) + (int16_t)(a ^ b) + (uint16_t)(a - b);

  volatile int8_t signed_byte = (int8_t)a;
  volatile uint8_t byte = (uint8_t)b;
  volatile int16_t signed_half = (int16_t)a;
  volatile uint16_t half = (uint16_t)b;
  *out++ = signed_byte * byte;
  *out++ = signed_half - half;
  *out++ = signed_half * half;
}
