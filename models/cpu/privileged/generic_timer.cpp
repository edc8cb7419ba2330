#include "models/cpu/privileged/generic_timer.h"

#include "models/cpu/architecture/bits.h"

namespace edgevp::cpu {

GenericTimer::GenericTimer(const sc_core::sc_module_name& name, Clock clock, Timeline& timeline)
    : sc_module(name), clock_(clock), timeline_(timeline) {
  SC_METHOD(update);
  sensitive << due_;
}

std::uint64_t GenericTimer::control(Channel channel) const {
  const Timer& timer = timers_[channel];
  return flag(timer.enabled, 0) | flag(timer.masked, 1) |
         flag(timer.enabled && count() >= timer.compare, 2);
}

void GenericTimer::set_control(Channel channel, std::uint64_t value) {
  change(channel, {.enabled = bit(value, 0), .masked = bit(value, 1), .compare = compare(channel)});
}

void GenericTimer::set_compare(Channel channel, std::uint64_t value) {
  Timer timer = timers_[channel];
  timer.compare = value;
  change(channel, timer);
}

void GenericTimer::change(Channel channel, const Timer& timer) {
  timeline_.synchronize();
  timers_[channel] = timer;
  due_.notify(sc_core::SC_ZERO_TIME);
  timeline_.forget_horizon();
}

void GenericTimer::update() {
  for (std::size_t channel = 0; channel < timers_.size(); ++channel) {
    const Timer& timer = timers_[channel];
    const bool armed = timer.enabled && !timer.masked;
    const Picoseconds fires = clock_.time_of(timer.compare);
    outputs[channel].write(armed && fires <= now());
    if (armed && fires > now() && fires < Timeline::kEndOfTime) {
      due_.notify(to_sc_time(fires - now()));  // The earliest notification wins.
    }
  }
}

}  // namespace edgevp::cpu
