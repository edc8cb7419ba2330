// Fills the registers with a pattern, has the secure world compute, and counts those that changed.

#include <tee_client.h>

#include <algorithm>
#include <cstdio>

#include "sw/boot/system_registers.h"
#include "sw/devices/secure/abi/secure_messages.h"
#include "sw/devices/secure/driver/smc.h"

namespace secure = edgevp::abi::secure;

/// Returns the call's status. Stores x4 to x17 and then the vectors, which it had all set to 77.
extern "C" std::uint64_t patterned_call(secure::Call function, void* message,
                                        std::uint64_t* stored);

asm(R"(
.macro each_general operation:vararg
  .irp n,4,5,6,7,8,9,10,11,12,13,14,15,16,17
    \operation
  .endr
.endm
.macro each_vector operation:vararg
  .irp n,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \operation
  .endr
.endm
patterned_call:
  each_general mov x\n, #77
  each_vector dup v\n\().2d, x4
  smc #0
  each_general str x\n, [x2], #8
  each_vector str q\n, [x2], #16
  ret)");

secure::Message forward = {{static_cast<std::uint32_t>(secure::Command::forward)}, {16 * 4}};

int main() {
  make_network_CA(1, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                  0, 0, 0, 0);
  make_connected_layer_CA(1, 16, 16, LOGISTIC, 0, 0);

  constexpr std::uint64_t kRoundToZero = 3 << 22;
  EDGEVP_WRITE_SYSREG(tpidrro_el0, 77);
  EDGEVP_WRITE_SYSREG(fpcr, kRoundToZero);
  EDGEVP_WRITE_SYSREG(fpsr, 0);
  std::uint64_t stored[14 + 2 * 24];
  const std::uint64_t status = patterned_call(secure::Call::invoke, &forward, stored);
  const bool system_kept = EDGEVP_READ_SYSREG(fpsr) == 0 && EDGEVP_READ_SYSREG(tpidrro_el0) == 77 &&
                           EDGEVP_READ_SYSREG(fpcr) == kRoundToZero;
  printf("status %lu, changed %ld, system registers kept %d\n", status,
         std::ranges::count_if(stored, [](auto value) { return value != 77; }), system_kept);
  printf("uuid %08lx\n", edgevp::drivers::smc(secure::Call::application_uuid)[0]);
}
