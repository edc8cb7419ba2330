#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/cpu/simulation/clock.h"
#include "models/cpu/simulation/timing_model.h"

namespace edgevp::cpu {

/// The core's own time, and how far it may run ahead of the kernel's: up to the kernel's next
/// event, or a quantum if that is sooner. So the quantum moves no interrupt.
class Timeline {
 public:
  /// Half of what the kernel can count, or 106 days. Nothing is scheduled beyond it.
  static constexpr Picoseconds kEndOfTime = Picoseconds{1} << 63;

  Timeline(Clock clock, Picoseconds quantum);

  void set_timing_model(TimingModel& model) { model_ = &model; }
  void add_observer(Observer& observer) { observers_.push_back(&observer); }
  void remove_observer(Observer& observer);
  bool has_observers() const { return !observers_.empty(); }

  const Clock& clock() const { return clock_; }
  Cycles cycles() const { return now_; }
  Picoseconds time() const { return clock_.time_of(now_); }
  Cycles cycles_asleep() const { return asleep_; }
  std::uint64_t instructions() const { return instructions_; }

  /// Whether the kernel has to catch up before the core goes on.
  bool must_synchronize() const { return now_ >= horizon_; }
  /// Lets the kernel catch up, and settle everything that happens until the core's time.
  void synchronize();
  /// Something has been scheduled that the horizon does not know of.
  void forget_horizon() { horizon_ = 0; }
  /// When the kernel next has something to do.
  std::optional<Cycles> next_event() const;

  Slice plan(std::uint64_t pc) { return model_->plan(now_, horizon_, pc); }
  void retire(std::uint64_t instructions);
  /// The timing model sees the block itself only if it asked for an `observed` slice.
  void retire(const Block& block, bool observed);
  void begin_device_access(bool is_write);
  void end_device_access(Picoseconds done);
  void take_exception(std::uint64_t from, std::uint64_t vector);
  void read_clock() { model_->read_clock(); }
  void idle_until(Cycles woken);

 private:
  Clock clock_;
  Cycles quantum_;
  Cycles now_ = 0;
  Cycles horizon_ = 0;
  Cycles reported_ = 0;  ///< Where the last block that observers saw ended, or the last sleep.
  Cycles asleep_ = 0;
  std::uint64_t instructions_ = 0;
  TimingModel one_cycle_each_;
  TimingModel* model_ = &one_cycle_each_;
  std::vector<Observer*> observers_;
};

}  // namespace edgevp::cpu
