// Calls to the secure monitor, under the SMC calling convention.
#pragma once

#include <array>
#include <cstdint>

#include "sw/devices/secure/abi/secure_world.h"

namespace edgevp::drivers {

/// x0 to x3 on return.
using SmcResult = std::array<std::uint64_t, 4>;

/// `edgevp run` boots the secure world for a program that uses this.
SmcResult smc(abi::secure::Call function, std::uint64_t argument = 0) asm("edgevp_secure_call");

}  // namespace edgevp::drivers
