// The firmware at EL3 beneath an operating system: version 1.0 of Arm's Power State Coordination
// Interface (DEN 0022). A core that is off sleeps here, in WFE.

#include "sw/abi/psci.h"

#include <atomic>
#include <cstdint>

#include "sw/abi/memory_map.h"
#include "sw/abi/pl061.h"
#include "sw/boot/interrupt_groups.h"
#include "sw/drivers/cores.h"
#include "sw/drivers/registers.h"

extern "C" {
volatile edgevp::abi::psci::BootBlock psci_boot_block;
[[noreturn]] void psci_enter(std::uint64_t argument, std::uint64_t entry);
}

namespace edgevp::psci {
namespace {

namespace cores = drivers::cores;

enum Function : std::uint32_t {
  version = 0x8400'0000,
  cpu_suspend = 0x8400'0001,
  cpu_off = 0x8400'0002,
  cpu_on = 0x8400'0003,
  affinity_info = 0x8400'0004,
  migrate_info_type = 0x8400'0006,
  system_off = 0x8400'0008,
  system_reset = 0x8400'0009,
  features = 0x8400'000a,
};

enum Answer : std::int64_t {
  success = 0,
  not_supported = -1,
  invalid_parameters = -2,
  already_on = -4,
  on_pending = -5,
};

constexpr std::uint32_t kWideArguments = 1U << 30;
constexpr std::int64_t kVersion = 0x1'0000;
constexpr std::int64_t kNothingToMigrate = 2;

enum class Power : std::uint32_t { off, claimed, starting, on };

struct Core {
  std::atomic<Power> power;
  std::uint64_t entry;
  std::uint64_t argument;
};

Core all_cores[abi::kMaxCores];

[[noreturn]] void wait_for_start() {
  Core& core = all_cores[cores::current()];
  while (core.power != Power::starting) {
    asm volatile("wfe");
  }
  core.power = Power::on;
  asm volatile("tlbi vmalle1; ic iallu; dsb sy; isb" ::: "memory");
  psci_enter(core.argument, core.entry);
}

Answer turn_on(std::uint64_t number, std::uint64_t entry, std::uint64_t argument) {
  if (number >= cores::count()) {
    return invalid_parameters;
  }
  Core& core = all_cores[number];
  if (Power found = Power::off; !core.power.compare_exchange_strong(found, Power::claimed)) {
    return found == Power::on ? already_on : on_pending;
  }
  core.entry = entry;
  core.argument = argument;
  core.power = Power::starting;
  asm volatile("dsb sy; sev" ::: "memory");
  return success;
}

[[noreturn]] void turn_off() {
  EDGEVP_WRITE_SYSREG(cntkctl_el1, 0);  // Its event stream would end every WFE.
  EDGEVP_WRITE_SYSREG(cntv_ctl_el0, 0);
  EDGEVP_WRITE_SYSREG(cntp_ctl_el0, 0);
  all_cores[cores::current()].power = Power::off;
  wait_for_start();
}

/// 0 for on, 1 for off and 2 for on its way.
std::int64_t state_of(std::uint64_t number, std::uint64_t level) {
  if (number >= cores::count() || level != 0) {
    return invalid_parameters;
  }
  const Power power = all_cores[number].power;
  if (power == Power::on) {
    return 0;
  }
  return power == Power::off ? 1 : 2;
}

[[noreturn]] void raise_pin(unsigned pin) {
  constexpr drivers::Registers kGpio(abi::map::kSecureGpio.base);
  kGpio.write(abi::pl061::kDirection, 1U << pin);
  kGpio.write(abi::pl061::data_of(1U << pin), 1U << pin);
  for (;;) {
    asm volatile("wfi");
  }
}

bool is_implemented(std::uint32_t identifier) {
  const std::uint32_t function = identifier & ~kWideArguments;
  if (function == cpu_suspend || function == cpu_on || function == affinity_info) {
    return true;
  }
  return identifier == version || identifier == cpu_off || identifier == migrate_info_type ||
         (identifier >= system_off && identifier <= features);
}

}  // namespace

extern "C" [[noreturn]] void psci_reset() {
  if (cores::current() != 0) {
    edgevp_hand_private_interrupts_to_normal_world();
    wait_for_start();
  }
  edgevp_hand_interrupts_to_normal_world();
  all_cores[0].power = Power::on;
  psci_enter(psci_boot_block.device_tree, psci_boot_block.entry);
}

extern "C" std::int64_t psci_call(std::uint32_t identifier, std::uint64_t x1, std::uint64_t x2,
                                  std::uint64_t x3) {
  if (!is_implemented(identifier)) {
    return not_supported;
  }
  const std::uint64_t mask = (identifier & kWideArguments) != 0 ? UINT64_MAX : UINT32_MAX;
  switch (identifier & ~kWideArguments) {
    case version:
      return kVersion;
    case cpu_suspend:  // Every state is a standby, from which the call returns.
      asm volatile("dsb sy; wfi");
      return success;
    case cpu_off:
      turn_off();
    case cpu_on:
      return turn_on(x1 & mask, x2 & mask, x3 & mask);
    case affinity_info:
      return state_of(x1 & mask, x2 & mask);
    case migrate_info_type:
      return kNothingToMigrate;
    case system_off:
      raise_pin(abi::pin::kPowerOff);
    case system_reset:
      raise_pin(abi::pin::kReset);
    default:
      return is_implemented(x1) ? success : not_supported;
  }
}

}  // namespace edgevp::psci
