#pragma once

#include <cstdint>

namespace edgevp::cpu {

/// Whether a word of the floating-point and SIMD data-processing group is an instruction of ARMv8.0
/// with the cryptographic extension. The translator accepts later additions, such as half-precision
/// arithmetic and dot products, and aborts on some reserved encodings.
bool is_armv8_0_simd(std::uint32_t word);

}  // namespace edgevp::cpu
