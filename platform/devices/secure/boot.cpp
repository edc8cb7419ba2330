#include "platform/devices/secure/boot.h"

#include <cstring>

#include "models/common/error.h"
#include "models/cpu/core.h"
#include "platform/devices/secure/setup.h"
#include "platform/host/install.h"
#include "platform/soc/board.h"
#include "sw/devices/secure/abi/secure_world.h"

namespace edgevp::soc {
namespace {

std::filesystem::path monitor_image() {
  return host::share_dir() / "firmware/monitor.elf";
}

}  // namespace

bool calls_secure_world(const formats::Executable& program) {
  return program.symbols.find(abi::secure::kClientSymbol) != nullptr;
}

std::uint64_t secure_monitor_entry() {
  return formats::read_elf(monitor_image(), formats::Machine::aarch64).entry;
}

void load_secure_world(Loader& loader, const formats::Executable& program) {
  const SecureLayout layout = secure_layout(loader.board().parameters());
  for (const formats::Segment& segment : program.segments) {
    if (!layout.normal_dram.contains(segment.address, segment.memory_size)) {
      throw InputError(
          "the program has a segment at {:#x}, but beside the secure world it must lie in DRAM "
          "below {:#x}",
          segment.address, layout.normal_dram.end());
    }
  }
  loader.load(monitor_image());
  const abi::secure::BootBlock block{
      .secure_entry = loader.load(host::share_dir() / "firmware/secure.elf"),
      .normal_entry = program.entry,
      .normal_dram = layout.normal_dram,
      .heap = layout.heap};
  std::memcpy(loader.memory(abi::secure::kBootBlockAddress, sizeof block, "the boot block").data(),
              &block, sizeof block);
  loader.board().find<cpu::Core>()->free_memory().end = layout.normal_dram.end();
}

}  // namespace edgevp::soc
