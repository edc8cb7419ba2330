#include "sw/drivers/cores.h"

#include <edgevp.h>

#include <atomic>
#include <cstdint>
#include <iterator>

#include "sw/abi/memory_map.h"
#include "sw/boot/mmu.h"
#include "sw/drivers/cache.h"
#include "sw/drivers/gic.h"
#include "sw/drivers/monitor.h"

/// The top of each core's stack, which start.S waits for.
extern "C" {
std::uintptr_t edgevp_core_stacks[edgevp::abi::kMaxCores];
}

namespace edgevp::drivers::cores {
namespace {

using Function = void (*)(void*);

struct alignas(cache::kLineBytes) Mailbox {
  std::atomic<Function> function;  ///< Null while the core has no work.
  void* argument;
};

struct alignas(cache::kLineBytes) Stack {
  volatile std::uint64_t guard[16];  ///< An overflow is likely to write here.
  std::uint8_t bytes[kStackBytes];
};

Mailbox mailboxes[abi::kMaxCores];
Stack stacks[abi::kMaxCores - 1];

void post(Mailbox& mailbox, Function function) {
  mailbox.function.store(function, std::memory_order_release);
  asm volatile("dsb ish; sev" ::: "memory");
}

Function wait_until(const Mailbox& mailbox, bool has_work) {
  for (;;) {
    const Function function = mailbox.function.load(std::memory_order_acquire);
    if ((function != nullptr) == has_work) {
      return function;
    }
    asm volatile("wfe");
  }
}

void check_number(unsigned core) {
  if (core == 0 || core >= count() || core == current()) {
    monitor::fail("core %u cannot start or join core %u: cpu.cores is %u, and core 0 runs main",
                  current(), core, count());
  }
}

void check_stack(unsigned core) {
  for (const std::uint64_t word : stacks[core - 1].guard) {
    if (word != 0) {
      monitor::fail("stack overflow: core %u has used more than %zu KiB", core, kStackBytes >> 10);
    }
  }
}

/// The drivers remember that they have done this once, but each core has an interface of its own.
void prepare_interrupts() {
  gic::turn_on();
  gic::enable(abi::irq::kVirtualTimer);
}

}  // namespace

void start(unsigned core, Function function, void* argument) {
  check_number(core);
  Mailbox& mailbox = mailboxes[core];
  if (function == nullptr || mailbox.function.load(std::memory_order_relaxed) != nullptr) {
    monitor::fail("core %u is started %s", core,
                  function == nullptr ? "without a function" : "again before it has been joined");
  }
  if (edgevp_core_stacks[core] == 0) {
    prepare_interrupts();
    edgevp_core_stacks[core] = reinterpret_cast<std::uintptr_t>(std::end(stacks[core - 1].bytes));
    cache::clean(edgevp_core_stacks, sizeof edgevp_core_stacks);  // Its caches are still off.
  }
  mailbox.argument = argument;
  post(mailbox, function);
}

void join(unsigned core) {
  check_number(core);
  wait_until(mailboxes[core], false);
}

extern "C" {

[[noreturn]] void edgevp_serve_core() {
  boot::enable_mmu(boot::World::normal);
  prepare_interrupts();
  const unsigned core = current();
  for (Mailbox& mailbox = mailboxes[core];; post(mailbox, nullptr)) {
    const Function function = wait_until(mailbox, true);
    function(mailbox.argument);
    check_stack(core);
  }
}

unsigned edgevp_core_count() {
  return count();
}

unsigned edgevp_this_core() {
  return current();
}

void edgevp_start_core(unsigned core, Function function, void* argument) {
  start(core, function, argument);
}

void edgevp_join_core(unsigned core) {
  join(core);
}

}  // extern "C"

}  // namespace edgevp::drivers::cores
