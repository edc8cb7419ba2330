#include "platform/soc/cores.h"

#include <algorithm>

#include "models/cpu/core.h"
#include "platform/soc/board.h"

namespace edgevp::soc {

unsigned core_count(const Parameters& parameters) {
  const auto found = std::ranges::find(parameters.all(), "cpu.cores", &Parameter::key);
  return found == parameters.all().end() ? 1 : static_cast<unsigned>(found->number());
}

std::vector<cpu::Core*> cores_of(const Board& board) {
  std::vector<cpu::Core*> cores{board.find<cpu::Core>()};
  for (unsigned number = 1; number < core_count(board.parameters()); ++number) {
    cores.push_back(board.find<cpu::Core>(kCoreNames[number]));
  }
  return cores;
}

}  // namespace edgevp::soc
