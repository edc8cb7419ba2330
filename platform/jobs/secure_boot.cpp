#include "platform/jobs/secure_boot.h"

#include <cstring>

#include "models/common/error.h"
#include "models/cpu/core.h"
#include "platform/host/install.h"
#include "platform/jobs/simulation.h"
#include "platform/soc/secure_setup.h"
#include "sw/devices/secure/abi/secure_world.h"

namespace edgevp::jobs {
namespace {

std::filesystem::path monitor_image() {
  return host::share_dir() / "firmware/monitor.elf";
}

}  // namespace

bool wants_secure_world(const formats::Executable& program, const soc::Parameters& parameters) {
  return program.symbols.find(abi::secure::kClientSymbol) != nullptr ||
         parameters.at("secure.boot").get() == "true";
}

std::uint64_t secure_monitor_entry() {
  return formats::read_elf(monitor_image(), formats::Machine::aarch64).entry;
}

void load_secure_world(Simulation& simulation, const formats::Executable& program) {
  const soc::SecureLayout layout = soc::secure_layout(simulation.parameters());
  for (const formats::Segment& segment : program.segments) {
    if (!layout.normal_dram.contains(segment.address, segment.memory_size)) {
      throw InputError(
          "the program has a segment at {:#x}, but beside the secure world it must lie in DRAM "
          "below {:#x}",
          segment.address, layout.normal_dram.end());
    }
  }
  simulation.load(monitor_image());
  const abi::secure::BootBlock block{
      .secure_entry = simulation.load(host::share_dir() / "firmware/secure.elf"),
      .normal_entry = program.entry,
      .normal_dram = layout.normal_dram,
      .heap = layout.heap};
  std::memcpy(
      simulation.memory(abi::secure::kBootBlockAddress, sizeof block, "the boot block").data(),
      &block, sizeof block);
  simulation.board().find<cpu::Core>()->free_memory().end = layout.normal_dram.end();
}

}  // namespace edgevp::jobs
