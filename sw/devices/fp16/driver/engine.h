// The FP16 engine's registers. Most users want a Program (program.h), which minds the caches.
#pragma once

#include <cstdint>

#include "sw/abi/memory_map.h"
#include "sw/devices/fp16/registers.h"
#include "sw/drivers/registers.h"

namespace edgevp::drivers::fp16 {

/// How a chain ended.
struct Outcome {
  abi::fp16::Error error = abi::fp16::Error::none;
  bool stopped = false;  ///< By a descriptor with kFlagStopOnOverflow.
  std::uint32_t overflows = 0;

  bool completed() const { return error == abi::fp16::Error::none && !stopped; }
};

class Engine {
 public:
  /// Stops the firmware if there is no such engine at `base`.
  explicit Engine(std::uintptr_t base = abi::map::kFp16.base, unsigned interrupt = abi::irq::kFp16);

  bool has_gather_unit() const { return (features_ & abi::fp16::kFeatureGather) != 0; }
  bool infers_with_int8() const { return (features_ & abi::fp16::kFeatureInt8Inference) != 0; }

  /// Runs a chain and sleeps until it ends, or aborts it when the time is up. The descriptors and
  /// all that they read must have left the caches.
  Outcome run(const abi::fp16::Descriptor* chain,
              std::uint64_t timeout_microseconds = kPatienceMicroseconds) const;

 private:
  /// A day: far more than the largest layer takes on the smallest array.
  static constexpr std::uint64_t kPatienceMicroseconds = 86'400'000'000;

  Registers registers_;
  unsigned interrupt_;
  std::uint32_t features_;
};

}  // namespace edgevp::drivers::fp16
