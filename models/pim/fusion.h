// Prices RV32IM code as the DPU code that it stands for.
#pragma once

#include <span>

#include "models/pim/instruction.h"

namespace edgevp::pim {

/// Where a DPU does in one instruction what takes RV32IM several, gives the extra ones no slots.
/// The rules look at data flow within a basic block, and change no result:
///
///   - the upper half of a 32-bit constant, and a constant that can be an immediate operand;
///   - a constant shift that only feeds additions;
///   - a branch on whether an ALU result is zero or negative, and a jump after any;
///   - all but two steps of a test of 64-bit values for equality;
///   - the second half of a 64-bit load or store;
///   - the carry of a 64-bit addition or subtraction;
///   - the partial products of a 64-bit multiplication.
///
/// A product of two bytes takes one slot, and one of two halves a few. Other products and quotients
/// are calls, and pay for moving their operands. A division by a constant costs a division.
/// A branch on a carry and a DMA of variable length take more than one slot, as the vendor's
/// compiler has them.
void fuse(std::span<Instruction> code);

}  // namespace edgevp::pim
