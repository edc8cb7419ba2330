// Makes a known pattern of accesses in step 7. With an argument, it then writes a register so
// often.

#include <stdlib.h>

#include "sw/abi/dma.h"
#include "sw/abi/memory_map.h"
#include "sw/devices/gradient/registers.h"
#include "sw/drivers/monitor.h"
#include "sw/drivers/registers.h"

namespace {

using namespace edgevp;
using drivers::monitor::Phase;
using drivers::monitor::Stage;

constexpr std::uintptr_t kBuffer = 0x4800'0000;
constexpr drivers::Registers kDma(abi::map::kDma.base);
constexpr drivers::Registers kPort(abi::map::kMonitor.base);

/// Unlike the driver's, this touches no memory.
[[gnu::always_inline]] inline void mark(Stage stage, Phase phase, int layer) {
  kPort.write(abi::monitor::kMark, abi::monitor::encode({stage, phase, layer}));
}

[[gnu::always_inline]] inline void pause() {
  asm volatile("mov x9, 40000; 1: subs x9, x9, 1; b.ne 1b" ::: "x9", "cc");
}

[[gnu::always_inline]] inline void touch_memory() {
  asm volatile(R"(
      mov x9, 0x5a
      mov x10, 0xfffe
      ldr x11, [%0, 8]
      strb w9, [%0]
      strh w10, [%0, 2]
      stp x9, x10, [%0, 16]
      ldr w11, [%0]
      ldxr x11, [%0]
      stxr w11, x9, [%0]
      dc cvac, %0
      dsb sy
      dc zva, %1
      dsb sy)"
               :
               : "r"(kBuffer), "r"(kBuffer + 0x1000)
               : "x9", "x10", "x11", "memory");
}

[[gnu::always_inline]] inline void send(std::uint32_t address, std::uint32_t bytes) {
  kDma.write(abi::dma::kAddress, address);
  kDma.write(abi::dma::kLength, bytes);
  pause();
  kDma.read(abi::dma::kStatus);
}

}  // namespace

// The start-up code calls this in the secure world, with the MMU off.
asm(R"(
    .text
    .global edgevp_at_el3
edgevp_at_el3:
    mov w0, 0x77
    mov x1, 0x0e010000
    str w0, [x1]
    mov x1, 0x48010000
    str w0, [x1]
    ret)");

int main(int argc, char** argv) {
  kPort.write(abi::monitor::kStep, 7);
  mark(Stage::train, Phase::forward, 1);
  touch_memory();

  mark(Stage::train, Phase::backward, 4);
  kDma.write(abi::dma::kControl, abi::dma::control::kRun | abi::dma::interrupt::kComplete);
  send(kBuffer, abi::gradient::Shape{}.packet_bytes());
  kDma.write(abi::dma::kStatus, abi::dma::interrupt::kComplete);
  pause();

  mark(Stage::train, Phase::update, 4);
  send(abi::map::kSecureRam.base, 4);

  mark(Stage::finish, Phase::other, abi::monitor::kNoLayer);
  drivers::monitor::warn("a \"quoted\", <b>bold</b>\x1b[2J \xff message");
  for (long left = argc > 1 ? atol(argv[1]) : 0; left > 0; --left) {
    kPort.write(abi::monitor::kValue, left);
  }
}
