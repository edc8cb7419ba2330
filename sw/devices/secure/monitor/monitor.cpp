// The secure monitor at EL3. It divides the board between the worlds, starts the secure application
// and then the normal program, and from then on carries calls from one to the other. The secure
// world runs with interrupts masked, so a call is never pre-empted.

#include "sw/drivers/monitor.h"

#include <algorithm>

#include "sw/abi/gic.h"
#include "sw/boot/exceptions.h"
#include "sw/boot/interrupt_groups.h"
#include "sw/boot/mmu.h"
#include "sw/boot/system_registers.h"
#include "sw/devices/secure/abi/secure_world.h"
#include "sw/devices/secure/driver/tzc.h"
#include "sw/devices/secure/monitor/context.h"

namespace edgevp::secure_monitor {
namespace {

using abi::secure::BootBlock;
using abi::secure::Call;

constexpr unsigned kSmcClass = 0x17;
constexpr unsigned kHeapRegion = 1;
constexpr drivers::Tzc400 kTzc(abi::map::kTzc.base);

Context secure_world;
Context normal_world;
bool normal_world_has_started;
/// Zero until the board is divided.
volatile std::uint64_t entry_of_further_cores;

void enable_el3_mmu() {
  constexpr std::uint64_t kTcrRes1 = 1U << 31 | 1U << 23;
  constexpr std::uint64_t kPhysical40Bits = 2U << 16;
  constexpr std::uint64_t kSctlrRes1 = 0x30c5'0830;
  const boot::Translation translation = boot::build_identity_map(boot::World::secure);
  EDGEVP_WRITE_SYSREG(mair_el3, translation.attributes);
  EDGEVP_WRITE_SYSREG(tcr_el3, translation.control | kTcrRes1 | kPhysical40Bits);
  EDGEVP_WRITE_SYSREG(ttbr0_el3, translation.table);
  asm volatile("tlbi alle3; dsb sy; isb" ::: "memory");
  EDGEVP_WRITE_SYSREG(sctlr_el3, kSctlrRes1 | EDGEVP_SCTLR_MMU | EDGEVP_SCTLR_DATA_CACHE |
                                     EDGEVP_SCTLR_INSTRUCTION_CACHE);
  asm volatile("isb" ::: "memory");
}

/// The secure devices' interrupts stay in group 0, more urgent than any that the normal world has.
void divide_interrupts() {
  namespace gic = abi::gic;
  constexpr drivers::Registers kDistributor(abi::map::kGicDistributor.base);
  edgevp_hand_interrupts_to_normal_world();
  for (unsigned id = 0; id < gic::kInterrupts; id += 4) {
    kDistributor.write(gic::kPriority + id, gic::kFirstNormalPriority * 0x0101'0101);
  }
  for (const unsigned id :
       {abi::irq::kSecureTimer, abi::irq::kSecureUart, abi::irq::kTzc, abi::irq::kCrypto}) {
    kDistributor.clear_bits(gic::kGroup + id / 32 * 4, 1U << id % 32);
    kDistributor.clear_bits(gic::kPriority + id / 4 * 4, 0xffU << id % 4 * 8);
  }
  kDistributor.write(gic::kSetEnable + abi::irq::kCrypto / 32 * 4, 1U << abi::irq::kCrypto % 32);
  kDistributor.write(gic::kDistributorControl, gic::kEnableGroup0);
  drivers::Registers(abi::map::kGicCpuInterface.base)
      .write(gic::kCpuControl, gic::kEnableGroup0 | gic::kGroup0AsFiq);
}

void prepare(Context& world, std::uint64_t entry, std::uint64_t security) {
  world.pc = entry;
  world.spsr = EDGEVP_SPSR_EL1H_MASKED;
  world.scr = EDGEVP_SCR_RES1 | EDGEVP_SCR_RW | security;
  world.bank.system_registers[0] = EDGEVP_SCTLR_EL1_RES1;
}

Context& switch_world(Context& from, Context& to) {
  monitor_save_bank(from.bank);
  monitor_restore_bank(to.bank);
  return to;
}

Context& serve_secure_world(Call call) {
  if (call != Call::answer) {
    secure_world.x[0] = abi::secure::kUnknownCall;
    return secure_world;
  }
  if (normal_world_has_started) {
    normal_world.x[0] = secure_world.x[1];
  }
  normal_world_has_started = true;
  return switch_world(secure_world, normal_world);
}

Context& serve_normal_world(Call call) {
  std::uint64_t* const x = normal_world.x;
  switch (call) {
    case Call::invoke:
      secure_world.x[0] = x[1];
      return switch_world(normal_world, secure_world);
    case Call::convention_version:
      x[0] = abi::secure::kConventionVersion;
      break;
    case Call::application_uuid:
      std::ranges::copy(abi::secure::kUuid, x);
      break;
    case Call::take_violation: {
      const drivers::Tzc400::Violation violation = kTzc.take_violation();
      x[0] = violation.status;
      x[1] = violation.address;
      x[2] = violation.control;
      x[3] = violation.initiator_id;
      break;
    }
    default:
      x[0] = abi::secure::kUnknownCall;
  }
  return normal_world;
}

}  // namespace

extern "C" {

[[noreturn]] void monitor_crash() {
  boot::crash(EDGEVP_READ_SYSREG(elr_el3), EDGEVP_READ_SYSREG(esr_el3),
              EDGEVP_READ_SYSREG(far_el3));
}

/// Returns the first world to enter.
Context* monitor_boot() {
  enable_el3_mmu();
  const auto& block = *reinterpret_cast<const BootBlock*>(abi::secure::kBootBlockAddress);
  if (block.magic != BootBlock::kMagic) {
    drivers::monitor::stop(
        drivers::monitor::Command::refuse,
        "the monitor is not a program to run: edgevp loads it when it is needed");
  }
  if (abi::map::kDram.contains(block.heap.base) &&
      !kTzc.set_region(kHeapRegion, {block.heap.base, abi::map::kDram.end() - block.heap.base},
                       0)) {
    drivers::monitor::stop(drivers::monitor::Command::fault, "the TZC cannot protect the heap");
  }
  divide_interrupts();
  prepare(secure_world, block.secure_entry, 0);
  prepare(normal_world, block.normal_entry, EDGEVP_SCR_NS);
  monitor_restore_bank(secure_world.bank);
  entry_of_further_cores = block.normal_entry;
  asm volatile("dc cvac, %0; dsb sy; sev" ::"r"(&entry_of_further_cores) : "memory");
  return &secure_world;
}

/// Returns where a core after the first enters the normal world. Its MMU is off.
std::uint64_t monitor_admit_core() {
  while (entry_of_further_cores == 0) {
    asm volatile("wfe");
  }
  edgevp_hand_private_interrupts_to_normal_world();
  return entry_of_further_cores;
}

/// Returns the world to go on with.
Context* monitor_handle_call(Context* caller) {
  const std::uint64_t syndrome = EDGEVP_READ_SYSREG(esr_el3);
  if (syndrome >> 26 != kSmcClass) {
    monitor_crash();
  }
  // The convention reserves every immediate but 0.
  const auto call = static_cast<Call>((syndrome & 0xffff) == 0 ? caller->x[0] : 0);
  return caller == &secure_world ? &serve_secure_world(call) : &serve_normal_world(call);
}

}  // extern "C"

}  // namespace edgevp::secure_monitor
