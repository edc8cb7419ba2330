/// The ARMv8.0 instructions that the translator lacks: SQDMLAL, SQDMLSL, scalar SQDMULL, SQRSHL,
/// UQRSHL, and the scalar SQRSHRN, UQRSHRN and SQRSHRUN.
#pragma once

#include <cstdint>

#include "models/cpu/translator/engine.h"

namespace edgevp::cpu {

/// `word` must be a valid SIMD instruction.
bool is_saturating_gap(std::uint32_t word);

void execute_saturating(std::uint32_t word, Engine& registers);

}  // namespace edgevp::cpu
