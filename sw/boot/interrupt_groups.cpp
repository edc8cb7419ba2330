#include "sw/boot/interrupt_groups.h"

#include <cstdint>

#include "sw/abi/gic.h"
#include "sw/abi/memory_map.h"

namespace {

namespace gic = edgevp::abi::gic;
namespace map = edgevp::abi::map;

volatile std::uint32_t& distributor(std::uint32_t offset) {
  return *reinterpret_cast<volatile std::uint32_t*>(map::kGicDistributor.base + offset);
}

}  // namespace

void edgevp_hand_interrupts_to_normal_world() {
  const std::uint32_t words = (distributor(gic::kType) & gic::kTypeLinesMask) + 1;
  for (std::uint32_t word = 1; word < words; ++word) {
    distributor(gic::kGroup + 4 * word) = ~0U;
  }
  edgevp_hand_private_interrupts_to_normal_world();
}

void edgevp_hand_private_interrupts_to_normal_world() {
  distributor(gic::kGroup) = ~0U;
  // The normal world cannot change a mask that is in the secure half of the range.
  *reinterpret_cast<volatile std::uint32_t*>(map::kGicCpuInterface.base + gic::kPriorityMask) =
      gic::kLowestPriority;
}
