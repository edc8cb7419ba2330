#pragma once

#include <array>
#include <cstdint>

#include "models/common/kernel.h"
#include "models/cpu/simulation/timeline.h"

namespace edgevp::cpu {

/// The system counter and the core's three timers. The counter is derived from simulated time, and
/// the only event is the next one at which a timer fires.
class GenericTimer : public sc_core::sc_module {
 public:
  enum Channel : std::uint8_t { physical, virtual_, secure };

  /// Level-triggered, by channel.
  std::array<sc_core::sc_out<bool>, 3> outputs;

  GenericTimer(const sc_core::sc_module_name& name, Clock clock, Timeline& timeline);

  const Clock& clock() const { return clock_; }
  std::uint64_t count() const { return clock_.ticks_at(timeline_.time()); }

  std::uint64_t control(Channel channel) const;
  void set_control(Channel channel, std::uint64_t value);
  std::uint64_t compare(Channel channel) const { return timers_[channel].compare; }
  void set_compare(Channel channel, std::uint64_t value);

 private:
  struct Timer {
    bool enabled = false;
    bool masked = false;
    std::uint64_t compare = 0;
  };

  SC_HAS_PROCESS(GenericTimer);
  void change(Channel channel, const Timer& timer);
  void update();

  Clock clock_;
  Timeline& timeline_;
  std::array<Timer, 3> timers_;
  sc_core::sc_event due_;
};

}  // namespace edgevp::cpu
