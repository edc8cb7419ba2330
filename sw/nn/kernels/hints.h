#pragma once

#include "sw/nn/kernels/simd.h"

/// These emit no instruction. They keep GCC from reshaping a loop that is written for the A53.
namespace edgevp::nn::simd {

/// Hides where a pointer comes from. GCC then adds offsets to it in the loads themselves, where it
/// would else compute each address with an instruction of its own.
template <typename Element>
[[gnu::always_inline]] inline Element* opaque(Element* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

/// Has the vector loaded before the multiply-adds that follow. Among them, its load would stall.
[[gnu::always_inline]] inline void hold([[maybe_unused]] F32x4 vector) {
#ifdef __aarch64__
  asm volatile("" : : "w"(vector));
#endif
}

}  // namespace edgevp::nn::simd
