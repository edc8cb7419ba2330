#pragma once

#include <array>
#include <cstdint>

#include "models/cpu/simulation/timeline.h"

namespace edgevp::cpu {

/// The PMU's cycle counter and six event counters, which count retired instructions (event 0x08) or
/// cycles (0x11). Other events count nothing, and there are neither filters nor overflow flags.
class PerformanceMonitor {
 public:
  static constexpr unsigned kEventCounters = 6;
  static constexpr unsigned kCycleCounter = 31;
  static constexpr unsigned kInstructionsEvent = 0x08;
  static constexpr unsigned kCyclesEvent = 0x11;

  explicit PerformanceMonitor(Timeline& timeline) : timeline_(timeline) {}

  std::uint64_t control() const;
  void set_control(std::uint64_t value);
  std::uint64_t enabled() const { return enabled_; }
  void set_enabled(std::uint64_t counters);

  std::uint64_t count(unsigned counter);
  void set_count(unsigned counter, std::uint64_t value);
  std::uint64_t event(unsigned counter) const { return events_[counter]; }
  void set_event(unsigned counter, std::uint64_t value);

 private:
  /// Adds what has happened since the last call to the counters that are running.
  void catch_up();

  Timeline& timeline_;
  std::uint64_t control_ = 0;
  std::uint64_t enabled_ = 0;
  std::array<std::uint64_t, kCycleCounter + 1> counts_{};
  std::array<std::uint64_t, kCycleCounter + 1> events_{};
  Cycles seen_cycles_ = 0;
  std::uint64_t seen_instructions_ = 0;
};

}  // namespace edgevp::cpu
