#pragma once

#include <deque>
#include <functional>
#include <limits>

#include "models/common/kernel.h"
#include "models/cpu/architecture/block.h"

namespace edgevp::cpu {

inline constexpr Cycles kNever = std::numeric_limits<Cycles>::max();

/// Lets the threads of several cores run one at a time, the one that is furthest behind first. Only
/// that one waits on the kernel's clock, which therefore passes no core that is awake, and whose
/// next event is always a device's. The order follows from simulated time alone, so runs repeat.
class Turns {
 public:
  /// When a core next has work to do, or `kNever`.
  using Due = std::function<Cycles()>;

  /// Called before a core lets another run.
  std::function<void(unsigned core)> on_leave;

  void add(Due due) { seats_.emplace_back().due = std::move(due); }
  bool is_contested() const { return seats_.size() > 1; }

  /// Returns once no other core is due before this one.
  void wait_for_turn(unsigned core);
  /// When the first of the other cores is due.
  Cycles rival_of(unsigned core) const { return first_rival(core).due; }

 private:
  struct Seat {
    Due due;
    sc_core::sc_event called;
  };
  struct Rival {
    Cycles due = kNever;
    unsigned core = 0;
  };

  Rival first_rival(unsigned core) const;

  std::deque<Seat> seats_;
  unsigned running_ = 0;
};

}  // namespace edgevp::cpu
