// How an operation is divided when the engine has no gather unit. The core gathers `a` into a
// scratch area before the engine's part, or folds the scratch area into `c` after it.
#pragma once

#include <cstddef>

#include "sw/devices/fp16/registers.h"

namespace edgevp::drivers::fp16 {

/// What is left for the engine.
abi::fp16::Descriptor engine_share(const abi::fp16::Descriptor& operation, std::byte* scratch);

/// Returns false if the windows do not suit the operation.
[[nodiscard]] bool gather_on_core(const abi::fp16::Descriptor& operation, std::byte* scratch);

[[nodiscard]] bool fold_on_core(const abi::fp16::Descriptor& operation, std::byte* scratch);

}  // namespace edgevp::drivers::fp16
