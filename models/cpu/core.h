#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <cstdint>
#include <span>

#include "models/common/probe.h"
#include "models/cpu/executor.h"

namespace edgevp::cpu {

/// One Cortex-A53: ARMv8.0 in AArch64, with EL0, EL1 and EL3, both security states, the stage-1
/// MMU, the generic timers and semihosting.
///
/// It reaches memory through DMI, which it asks for in each security state, and runs ahead of the
/// kernel up to the kernel's next event. Every other access is a `b_transport` at its instruction's
/// exact time, and an error response is an external abort. WFI and WFE skip to the next event; if
/// there is none, the core reports a deadlock. So a platform should schedule no events for
/// housekeeping, but call `sc_start` in slices.
///
/// Further cores name the first in their `Config`, and form a cluster with it. All leave reset
/// together, and tell themselves apart by MPIDR_EL1. They take `Turns`: device accesses, exclusive
/// and ordered accesses, SEV and semihosting calls happen in the exact order of their times, while
/// a plain store may be seen up to a turn early or late.
class Core : public sc_core::sc_module {
 public:
  struct Config {
    std::uint64_t clock = 1'200'000'000;     ///< In hertz.
    std::uint64_t timer_clock = 62'500'000;  ///< Of the system counter.
    /// The longest that the core runs without yielding. With one core it changes no result.
    Picoseconds quantum = kMillisecond;
    std::string_view initiator =
        "cpu";  ///< The name on its transactions; it must outlive the core.
    std::uint8_t initiator_id = 0;
    std::uint64_t entry = 0;
    unsigned exception_level = 3;  ///< At reset: 3, or 1 in the normal world.
    /// Without this, a NaN result has the host's sign and payload, which makes multiply-adds
    /// faster.
    bool exact_nans = true;
    Semihosting::Config semihosting;
    Core* first = nullptr;  ///< The core whose cluster this one joins. Their clocks must be equal.
    bool for_operating_system = false;  ///< Makes room for much translated code.
  };

  tlm_utils::simple_initiator_socket<Core> socket{"socket"};
  sc_core::sc_in<bool> irq{"irq"};
  sc_core::sc_in<bool> fiq{"fiq"};
  sc_core::sc_out<bool> physical_timer{"physical_timer"};
  sc_core::sc_out<bool> virtual_timer{"virtual_timer"};
  sc_core::sc_out<bool> secure_timer{"secure_timer"};

  Core(const sc_core::sc_module_name& name, const Config& config, Probe& probe);

  /// Without one, an instruction takes one cycle.
  void set_timing_model(TimingModel& model) { timeline_.set_timing_model(model); }
  /// What CCSIDR_EL1 reports.
  void set_cache_geometry(const CacheGeometries& caches) { system_registers_.caches = caches; }
  Semihosting::FreeMemory& free_memory() { return semihosting_.free_memory; }
  /// Observers may come and go between blocks: from any other process, or during a device access.
  void add_observer(Observer& observer) { timeline_.add_observer(observer); }
  void remove_observer(Observer& observer) { timeline_.remove_observer(observer); }
  void set_debugger(Debugger& debugger) { processor_.debugger = &debugger; }

  const Clock& clock() const { return timeline_.clock(); }
  Cycles cycles() const { return timeline_.cycles(); }
  /// The time so far, but for that in WFI and WFE.
  Picoseconds busy_time() const { return clock().time_of(cycles() - timeline_.cycles_asleep()); }
  std::uint64_t instructions() const { return timeline_.instructions(); }
  std::uint64_t pc() const { return processor_.registers().pc(); }

  /// Registers and memory, for debuggers and tests.
  Processor& processor() { return processor_; }

 private:
  SC_HAS_PROCESS(Core);
  void run();
  void execute();
  std::optional<Processor::Interrupt> interrupt_to_take() const;
  bool take_interrupt();
  bool is_woken() const;
  Cycles next_streamed_event() const;
  Cycles due() const;
  void sleep();
  void report_deadlock();
  std::uint64_t pending_interrupts();
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last);

  Timeline timeline_;
  BusPort bus_;
  Processor processor_;
  GenericTimer timer_;
  SystemRegisters system_registers_;
  Semihosting semihosting_;
  Interpreter interpreter_;
  Executor executor_;
  Cycles end_of_time_ = clock().ticks_at(Timeline::kEndOfTime);
};

}  // namespace edgevp::cpu
