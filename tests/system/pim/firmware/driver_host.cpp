// Uses the driver with an embedded kernel, which at last divides by zero.
#include <cstdio>

#include "orders.h"
#include "sw/devices/pim/driver.h"

asm(R"(.pushsection .rodata
       test_kernel_begin: .incbin "kernel.elf"
       test_kernel_end:
       .popsection)");

namespace pim = edgevp::drivers::pim;

int main() {
  const pim::Kernel kernel(EDGEVP_EMBEDDED_KERNEL(test));
  pim::Banks banks;
  pim::allocate(3, banks).check();
  banks.load(kernel).check();

  const std::uint64_t inputs[3] = {5, 6, 7};
  const std::uint32_t orders[] = {kMix, kDivide};
  const std::uint32_t rounds[3] = {1, 1000, 0};
  std::uint32_t results[3] = {};
  banks.scatter(kernel.mram_heap() + 8, inputs, 8, 8).check();
  banks.scatter(kernel.variable("operand"), rounds, 4, 4).check();
  banks.broadcast(kernel.variable("order"), &orders[0], 4).check();
  banks.run().check();
  banks.gather(kernel.variable("results") + 4, results, 4, 4).check();
  for (std::uint32_t bank = 0; bank < 3; ++bank) {
    std::printf("%s ", results[bank] == mix(inputs[bank], rounds[bank]) ? "right" : "wrong");
  }
  std::puts(banks.subset(1).cycles() > banks.cycles() ? "slower" : "faster");

  banks.broadcast(kernel.variable("order"), &orders[1], 4).check();
  banks.run().check();
  return 0;
}
