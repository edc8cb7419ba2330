#include "sw/devices/fp16/driver/engine.h"

#include "sw/drivers/monitor.h"
#include "sw/drivers/wait.h"

namespace edgevp::drivers::fp16 {

namespace regs = abi::fp16;

Engine::Engine(std::uintptr_t base, unsigned interrupt)
    : registers_(base), interrupt_(interrupt), features_(registers_.read(regs::kFeatures)) {
  if (const std::uint32_t id = registers_.read(regs::kId); id != regs::kIdValue) {
    monitor::fail("no FP16 engine at %#lx: its ID reads %#x", base, id);
  }
}

Outcome Engine::run(const regs::Descriptor* chain, std::uint64_t timeout_microseconds) const {
  registers_.write64(regs::kChainLow, bus_address(chain));
  registers_.write(regs::kControl, regs::kControlStart | regs::kControlInterruptEnable);
  if (!wait_for_interrupt(interrupt_, timeout_microseconds)) {
    registers_.write(regs::kControl, regs::kControlAbort | regs::kControlInterruptEnable);
    if (!wait_for_interrupt(interrupt_, kPatienceMicroseconds)) {
      monitor::fail("the FP16 engine does not answer an abort");
    }
  }

  const std::uint32_t status = registers_.read(regs::kStatus);
  Outcome outcome{.stopped = (status & regs::kStatusStopped) != 0,
                  .overflows = registers_.read(regs::kOverflows)};
  if ((status & regs::kStatusError) != 0) {
    outcome.error = static_cast<regs::Error>(registers_.read(regs::kError));
  }
  registers_.write(regs::kStatus, status);
  return outcome;
}

}  // namespace edgevp::drivers::fp16
