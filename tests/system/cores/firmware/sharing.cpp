// Four cores share memory and code. SEED, the argument, picks what each does and how long it
// dawdles. What is printed does not depend on how the cores interleave, so QEMU prints the same.

#include <edgevp.h>

#include <atomic>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "sw/abi/memory_map.h"
#include "sw/boot/system_registers.h"
#include "sw/drivers/cache.h"
#include "sw/drivers/gic.h"
#include "sw/drivers/wait.h"

namespace {

namespace drivers = edgevp::drivers;
using Word = std::uint64_t;

constexpr unsigned kCores = 4;
constexpr unsigned kRounds = 150;

struct alignas(64) Core {
  Word random_state;
  Word result;
  volatile Word interrupts;
} cores[kCores];

Core& self() {
  return cores[edgevp_this_core()];
}

Word draw() {
  Word& state = self().random_state;
  return (state = state * 6364136223846793005U + 1442695040888963407U) >> 33;
}

void dawdle() {
  for (Word left = draw() % (draw() % 8 == 0 ? 3000 : 30); left > 0; --left) {
    asm volatile("" ::: "memory");
  }
}

Word load_exclusive(const volatile void* address) {
  Word value;
  asm volatile("ldaxr %0, [%1]" : "=r"(value) : "r"(address) : "memory");
  return value;
}

bool store_exclusive(volatile void* address, Word value) {
  unsigned failed;
  asm volatile("stlxr %w0, %1, [%2]" : "=&r"(failed) : "r"(value), "r"(address) : "memory");
  return failed == 0;
}

/// Nobody sends an event: the store itself must end the sleep.
void wait_for(const volatile void* address, Word value) {
  while (load_exclusive(address) != value) {
    asm volatile("wfe");
  }
}

void meet() {
  alignas(64) static std::atomic<Word> arrived;
  alignas(64) static std::atomic<Word> meetings;
  const Word next = meetings + 1;
  if (++arrived == kCores) {
    arrived = 0;
    meetings = next;
  }
  wait_for(&meetings, next);
}

alignas(64) volatile Word guarded;

void add_slowly() {
  const Word before = guarded;
  dawdle();
  guarded = before + draw();
}

void spin_lock() {
  alignas(64) static volatile Word lock;
  do {
    wait_for(&lock, 0);
  } while (!store_exclusive(&lock, 1));
  add_slowly();
  asm volatile("dmb ish" ::: "memory");
  lock = 0;  // A plain store.
}

void ticket_lock() {
  alignas(64) static std::atomic<Word> tickets;
  alignas(64) static std::atomic<Word> serving;
  const Word ticket = tickets++;
  wait_for(&serving, ticket);
  add_slowly();
  serving = ticket + 1;
}

struct alignas(64) {
  std::atomic<std::uint8_t> byte;
  std::atomic<std::uint16_t> half;
  std::atomic<std::uint32_t> word;
  std::atomic<Word> product{1};
} one_line;

void atomics() {
  one_line.byte += draw();
  one_line.half ^= draw();
  one_line.word -= draw();
  const Word factor = draw() | 1;
  for (Word seen = one_line.product;
       !one_line.product.compare_exchange_weak(seen, seen * factor);) {
  }
}

void barriers() {
  static volatile Word slots[kCores];
  slots[edgevp_this_core()] = draw() + self().result;
  meet();
  self().result = self().result * 31 + slots[draw() % kCores];
  meet();
}

/// One core rewrites a function that all have run.
void patching() {
  constexpr std::uint32_t kMove = 0xd280'0000;
  constexpr std::uint32_t kReturn = 0xd65f'03c0;
  alignas(4096) static std::uint32_t code[1024];
  static unsigned rounds[kCores];
  if (rounds[edgevp_this_core()]++ % kCores == edgevp_this_core()) {
    code[0] = kMove | draw() % 0x10000 << 5;
    code[1] = kReturn;
    drivers::cache::synchronize_code(code, 8);
  }
  meet();
  asm volatile("isb" ::: "memory");
  self().result = self().result * 31 + reinterpret_cast<Word (*)()>(code)();
  meet();
}

/// One core moves a gigabyte's window, and invalidates it for all.
void remapping() {
  constexpr Word kWindow = Word{100} << 30;
  constexpr Word kOffset = 0x800'0000;
  static unsigned rounds[kCores];
  const unsigned round = rounds[edgevp_this_core()]++;
  if (round % kCores == edgevp_this_core()) {
    alignas(4096) static volatile Word blocks[512];
    auto* const table = reinterpret_cast<volatile Word*>(EDGEVP_READ_SYSREG(ttbr0_el1));
    const Word offset = kOffset + (round % 8 << 21);
    *reinterpret_cast<volatile Word*>(edgevp::abi::map::kDram.base + offset) = draw();
    blocks[0] = table[1] + offset;
    table[kWindow >> 30] = reinterpret_cast<Word>(blocks) | 3;
    asm volatile("dsb ish; tlbi vaae1is, %0; dsb ish; isb" ::"r"(kWindow >> 12) : "memory");
  }
  meet();
  self().result = self().result * 31 + *reinterpret_cast<volatile Word*>(kWindow);
  meet();
}

/// Each core interrupts the next, and sleeps on its own timer.
void interrupts() {
  const Word before = self().interrupts;
  drivers::gic::attach(5, [](unsigned) { self().interrupts = self().interrupts + 1; });
  meet();
  drivers::gic::raise_on((edgevp_this_core() + 1) % kCores, 5);
  while (self().interrupts == before) {
    asm volatile("wfi; msr daifclr, #2; isb; msr daifset, #2" ::: "memory");
  }
  drivers::sleep_microseconds(1 + draw() % 20);
  self().result += self().interrupts;
}

/// Core 0 holds a reservation while core 1 makes a plain store, to that word or to another line.
void reservations() {
  alignas(64) static volatile Word words[16];
  alignas(4096) static volatile Word turn[512];
  const Word start = turn[0];
  meet();
  if (edgevp_this_core() == 0) {
    const Word value = load_exclusive(words);
    for (turn[0] = start + 1; turn[0] != start + 2;) {
      asm volatile("wfe");
    }
    self().result = self().result * 3 + (store_exclusive(words, value + 1) ? 1 : 2);
  } else if (edgevp_this_core() == 1) {
    while (turn[0] == start) {
      asm volatile("sevl; wfe; yield");
    }
    words[draw() % 2 * 8] = draw();
    turn[0] = start + 2;
    asm volatile("dsb ish; sev" ::: "memory");
  }
  meet();
}

void show(const char* name, void (*round)(), unsigned rounds = kRounds) {
  static unsigned count;
  count = rounds;
  const auto work = [](void* function) {
    for (unsigned done = 0; done < count; ++done) {
      dawdle();
      reinterpret_cast<void (*)()>(function)();
    }
  };
  for (unsigned core = 1; core < kCores; ++core) {
    edgevp_start_core(core, work, reinterpret_cast<void*>(round));
  }
  work(reinterpret_cast<void*>(round));
  for (unsigned core = 1; core < kCores; ++core) {
    edgevp_join_core(core);
  }
  std::printf("%s: %" PRIx64 " %x %" PRIx64, name, guarded,
              one_line.byte + one_line.half + one_line.word, one_line.product.load());
  for (const Core& core : cores) {
    std::printf(" %" PRIx64, core.result);
  }
  std::printf("\n");
}

}  // namespace

int main(int argc, char** argv) {
  for (unsigned core = 0; core < kCores; ++core) {
    cores[core].random_state = std::atoi(argv[argc - 1]) * kCores + core;
  }
  std::printf("%u cores\n", edgevp_core_count());
  show("spin lock", spin_lock);
  show("ticket lock", ticket_lock);
  show("atomics", atomics);
  show("barriers", barriers);
  show("patching", patching, 40);
  show("remapping", remapping, 20);
  show("interrupts", interrupts, 10);
  show("reservations", reservations, 12);
}
