#include "models/dma/interrupts.h"

#include <algorithm>

#include "sw/abi/dma.h"

namespace edgevp::dma {
namespace {

constexpr Picoseconds kCyclesPerDelayUnit = 125;

}  // namespace

using namespace abi::dma;

Interrupts::Interrupts(const sc_core::sc_module_name& name, Picoseconds period)
    : sc_module(name), delay_unit_(kCyclesPerDelayUnit * period) {
  SC_METHOD(on_timeout);
  sensitive << timeout_;
  dont_initialize();
}

std::uint32_t Interrupts::control() const {
  return state_.enables | std::uint32_t{state_.threshold} << kThresholdShift |
         std::uint32_t{state_.delay} << kDelayShift;
}

void Interrupts::write_control(std::uint32_t value) {
  const auto threshold = static_cast<std::uint8_t>(value >> kThresholdShift);
  if (threshold != state_.threshold) {
    state_.threshold = state_.countdown = std::max<std::uint8_t>(threshold, 1);
  }
  state_.delay = value >> kDelayShift;
  if (state_.delay == 0) {
    stop_timer();
  }
  state_.enables = value & interrupt::kAll;
  update_line();
}

std::uint32_t Interrupts::counts() const {
  const Picoseconds elapsed = now() - state_.timer_started.value_or(now());
  return std::uint32_t{state_.countdown} << kThresholdShift |
         static_cast<std::uint32_t>(elapsed / delay_unit_) << kDelayShift;
}

void Interrupts::raise(std::uint32_t causes) {
  state_.causes |= causes;
  update_line();
}

void Interrupts::clear(std::uint32_t causes) {
  state_.causes &= ~causes;
  update_line();
}

void Interrupts::packet_started() {
  stop_timer();
}

void Interrupts::packet_ended() {
  if (--state_.countdown == 0) {
    state_.countdown = state_.threshold;
    raise(interrupt::kComplete);
  }
  if (state_.delay != 0) {
    state_.timer_started = now();
    timeout_.notify(to_sc_time(state_.delay * delay_unit_));
  }
}

void Interrupts::reset() {
  stop_timer();
  state_ = {};
  update_line();
}

void Interrupts::on_timeout() {
  stop_timer();
  state_.countdown = state_.threshold;
  raise(interrupt::kDelay);
}

void Interrupts::stop_timer() {
  state_.timer_started.reset();
  timeout_.cancel();
}

}  // namespace edgevp::dma
