#pragma once

#include <array>
#include <vector>

#include "sw/abi/memory_map.h"

namespace edgevp::cpu {
class Core;
}

namespace edgevp::soc {

class Board;
class Parameters;

/// As their transactions and results are named.
inline constexpr std::array<const char*, abi::kMaxCores> kCoreNames{"cpu", "cpu1", "cpu2", "cpu3"};

/// `cpu.cores`, or 1 in a program whose own `cpu` device has no such parameter.
unsigned core_count(const Parameters& parameters);

/// In the order of their numbers.
std::vector<cpu::Core*> cores_of(const Board& board);

}  // namespace edgevp::soc
