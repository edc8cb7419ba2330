#include "models/cpu/privileged/performance_monitor.h"

#include <algorithm>

#include "models/cpu/architecture/bits.h"

namespace edgevp::cpu {
namespace {

namespace pmcr {
constexpr unsigned kEnable = 0;
constexpr unsigned kResetEvents = 1;
constexpr unsigned kResetCycles = 2;
constexpr unsigned kDivide = 3;
constexpr unsigned kLongCycles = 6;
constexpr std::uint64_t kWritable = 0x79;
constexpr std::uint64_t kCortexA53 = 0x4103'0000;
}  // namespace pmcr

}  // namespace

std::uint64_t PerformanceMonitor::control() const {
  return pmcr::kCortexA53 | kEventCounters << 11 | control_;
}

void PerformanceMonitor::set_control(std::uint64_t value) {
  catch_up();
  control_ = value & pmcr::kWritable;
  if (bit(value, pmcr::kResetEvents)) {
    std::fill_n(counts_.begin(), kEventCounters, 0);
  }
  if (bit(value, pmcr::kResetCycles)) {
    counts_[kCycleCounter] = 0;
  }
}

void PerformanceMonitor::set_enabled(std::uint64_t counters) {
  catch_up();
  enabled_ = counters & (low_bits(kEventCounters) | flag(true, kCycleCounter));
}

std::uint64_t PerformanceMonitor::count(unsigned counter) {
  timeline_.read_clock();
  catch_up();
  return counts_[counter] & low_bits(counter == kCycleCounter ? 64 : 32);
}

void PerformanceMonitor::set_count(unsigned counter, std::uint64_t value) {
  catch_up();
  counts_[counter] = value;
}

void PerformanceMonitor::set_event(unsigned counter, std::uint64_t value) {
  catch_up();
  events_[counter] = value & low_bits(32);
}

void PerformanceMonitor::catch_up() {
  const std::uint64_t running = bit(control_, pmcr::kEnable) ? enabled_ : 0;
  for (unsigned counter = 0; counter < kEventCounters; ++counter) {
    const auto event = field(events_[counter], 9, 0);
    if (bit(running, counter) && event == kInstructionsEvent) {
      counts_[counter] += timeline_.instructions() - seen_instructions_;
    } else if (bit(running, counter) && event == kCyclesEvent) {
      counts_[counter] += timeline_.cycles() - seen_cycles_;
    }
  }
  if (bit(running, kCycleCounter)) {
    const unsigned divisor =
        bit(control_, pmcr::kDivide) && !bit(control_, pmcr::kLongCycles) ? 64 : 1;
    counts_[kCycleCounter] += timeline_.cycles() / divisor - seen_cycles_ / divisor;
  }
  seen_cycles_ = timeline_.cycles();
  seen_instructions_ = timeline_.instructions();
}

}  // namespace edgevp::cpu
