// Output to the bank's log, which the host reads with dpu_log_read().
#pragma once

#include <attributes.h>

/// Bit i of `wide` says that argument i has 64 bits.
int __bank_printf(uint32_t wide, const char* format, ...);

int puts(const char* text);
int putchar(int character);

/// Sizes come from the arguments, of which there may be 24, and not from the format.
// clang-format off
#define printf(...) __bank_printf(__PRINTF_WIDE(__VA_ARGS__, \
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), __VA_ARGS__)
#define __PRINTF_WIDE(format, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, ...) \
    (__WIDE6(a, b, c, d, e, f) | __WIDE6(g, h, i, j, k, l) << 6 | \
     __WIDE6(m, n, o, p, q, r) << 12 | __WIDE6(s, t, u, v, w, x) << 18)
#define __WIDE6(a, b, c, d, e, f) \
    (__WIDE(a) | __WIDE(b) << 1 | __WIDE(c) << 2 | __WIDE(d) << 3 | __WIDE(e) << 4 | __WIDE(f) << 5)
#define __WIDE(value) _Generic((value), \
    long: 1U, unsigned long: 1U, long long: 1U, unsigned long long: 1U, default: 0U)
// clang-format on

/// The log's size is fixed.
#define STDOUT_BUFFER_INIT(bytes) _Static_assert((bytes) > 0, "the log needs a size");
