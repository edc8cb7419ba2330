#include "models/cpu/core.h"

#include <fmt/core.h>

#include <algorithm>

namespace edgevp::cpu {
namespace {

using Activity = Processor::Activity;
using Interrupt = Processor::Interrupt;

/// The translator compiles on this thread's stack.
constexpr std::size_t kStackBytes = 8 << 20;

std::uint8_t number_of(const Core::Config& config) {
  return config.first != nullptr ? config.first->processor().cluster().processors().size() : 0;
}

std::string_view place_of(const Processor& sleeper) {
  if (sleeper.activity == Activity::spinning) {
    return "a branch to itself";
  }
  return sleeper.activity == Activity::wait_for_event ? "WFE" : "WFI";
}

}  // namespace

Core::Core(const sc_core::sc_module_name& name, const Config& config, Probe& probe)
    : sc_module(name),
      timeline_(Clock(config.clock), config.quantum),
      bus_(socket,
           {.initiator = config.initiator,
            .initiator_id = config.initiator_id,
            .core = number_of(config)},
           timeline_),
      processor_(std::string(config.initiator), timeline_, bus_, probe, config.exact_nans,
                 config.first != nullptr ? &config.first->processor_.cluster() : nullptr,
                 config.for_operating_system),
      timer_("timer", Clock(config.timer_clock), timeline_),
      system_registers_(processor_, timer_, [this] { return pending_interrupts(); }),
      semihosting_(config.semihosting, processor_),
      interpreter_(processor_, system_registers_, semihosting_),
      executor_(processor_, interpreter_) {
  socket.register_invalidate_direct_mem_ptr(this, &Core::invalidate_direct_mem_ptr);
  timer_.outputs[GenericTimer::physical].bind(physical_timer);
  timer_.outputs[GenericTimer::virtual_].bind(virtual_timer);
  timer_.outputs[GenericTimer::secure].bind(secure_timer);
  if (config.first != nullptr) {
    semihosting_.share(config.first->semihosting_);
  }
  processor_.cluster().turns.add([this] { return due(); });
  timeline_.take_turns(processor_.cluster().turns, processor_.index());
  processor_.reset(config.entry, config.exception_level);
  SC_THREAD(run);
  set_stack_size(kStackBytes);
}

void Core::run() {
  while (processor_.activity != Activity::ended) {
    if (timeline_.must_synchronize()) {
      executor_.finish_step();
      timeline_.synchronize();
      if (processor_.debugger != nullptr) {
        processor_.debugger->poll();
      }
    }
    if (processor_.activity == Activity::ended) {
      break;
    }
    if (timeline_.cycles() >= end_of_time_) {
      processor_.fail(Status::max_time, "simulated time has reached its limit of 106 days", pc());
    } else if (processor_.activity != Activity::running) {
      sleep();
    } else if (!take_interrupt()) {
      execute();
    }
  }
  timeline_.wait_for_kernel();
}

void Core::execute() {
  processor_.refresh();
  if (processor_.state.illegal) {
    processor_.raise({.type = ExceptionClass::illegal_state}, pc());
  } else {
    executor_.run();
  }
}

std::optional<Interrupt> Core::interrupt_to_take() const {
  if (fiq.read() && processor_.can_take(Interrupt::fiq)) {
    return Interrupt::fiq;
  }
  if (irq.read() && processor_.can_take(Interrupt::irq)) {
    return Interrupt::irq;
  }
  return std::nullopt;
}

bool Core::take_interrupt() {
  const std::optional<Interrupt> interrupt = interrupt_to_take();
  if (interrupt) {
    processor_.take(*interrupt);
  }
  return interrupt.has_value();
}

bool Core::is_woken() const {
  if (processor_.activity == Activity::wait_for_interrupt) {
    return irq.read() || fiq.read();
  }
  return interrupt_to_take().has_value() ||
         (processor_.activity == Activity::spinning && processor_.debugger != nullptr &&
          processor_.debugger->requests_stop_of(processor_.index()));
}

Cycles Core::next_streamed_event() const {
  const std::uint64_t period = system_registers_.event_stream_period();
  if (processor_.activity != Activity::wait_for_event || period == 0) {
    return kNever;
  }
  return clock().first_tick_from(timer_.clock().time_of((timer_.count() / period + 1) * period));
}

Cycles Core::due() const {
  if (processor_.activity == Activity::running || processor_.activity == Activity::ended) {
    return cycles();
  }
  return is_woken() ? std::max(cycles(), clock().first_tick_from(now())) : next_streamed_event();
}

void Core::sleep() {
  timeline_.stand_by();
  if (processor_.activity == Activity::running) {
    return;
  }
  const Cycles event = timeline_.next_event().value_or(kNever);
  if (const Cycles woken = due(); woken != kNever && (is_woken() || woken <= event)) {
    processor_.wake(woken);
  } else if (event == kNever ||
             (woken == kNever &&
              std::ranges::all_of(processor_.cluster().processors(), &Processor::is_deaf))) {
    report_deadlock();
  } else {
    timeline_.idle_until(event);
    timeline_.forget_horizon();
  }
}

void Core::report_deadlock() {
  const bool spins = processor_.activity == Activity::spinning;
  std::string cause;
  if (processor_.cluster().turns.is_contested()) {
    cause = "every core waits, with nothing left to wake it";
    for (const Processor* sleeper : processor_.cluster().processors()) {
      cause += fmt::format("{} core {} in {}", sleeper->index() == 0 ? ':' : ',', sleeper->index(),
                           place_of(*sleeper));
    }
  } else if (spins) {
    cause = "the firmware branches to itself, and nothing is left to interrupt it";
  } else {
    cause =
        fmt::format("the firmware waits in {} with nothing left to wake it", place_of(processor_));
  }
  processor_.fail(Status::deadlock, cause, pc() - (spins ? 0 : kInstructionBytes));
}

std::uint64_t Core::pending_interrupts() {
  timeline_.synchronize();
  return flag(irq.read(), pstate::kI) | flag(fiq.read(), pstate::kF);
}

void Core::invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) {
  bus_.forget_regions();
  processor_.forget_mappings();
}

}  // namespace edgevp::cpu
