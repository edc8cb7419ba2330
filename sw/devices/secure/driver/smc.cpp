#include "sw/devices/secure/driver/smc.h"

namespace edgevp::drivers {

SmcResult smc(abi::secure::Call function, std::uint64_t argument) {
  register std::uint64_t x0 asm("x0") = static_cast<std::uint32_t>(function);
  register std::uint64_t x1 asm("x1") = argument;
  register std::uint64_t x2 asm("x2") = 0;
  register std::uint64_t x3 asm("x3") = 0;
  asm volatile("smc #0" : "+r"(x0), "+r"(x1), "+r"(x2), "+r"(x3) : : "memory");
  return {x0, x1, x2, x3};
}

}  // namespace edgevp::drivers
