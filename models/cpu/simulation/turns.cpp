#include "models/cpu/simulation/turns.h"

namespace edgevp::cpu {

Turns::Rival Turns::first_rival(unsigned core) const {
  Rival first;
  for (unsigned other = 0; other < seats_.size(); ++other) {
    if (const Cycles due = other == core ? kNever : seats_[other].due(); due < first.due) {
      first = {due, other};
    }
  }
  return first;
}

void Turns::wait_for_turn(unsigned core) {
  if (const Rival rival = first_rival(core); running_ == core && rival.due < seats_[core].due()) {
    on_leave(core);
    running_ = rival.core;
    seats_[running_].called.notify();
  }
  while (running_ != core) {
    sc_core::wait(seats_[core].called);
  }
}

}  // namespace edgevp::cpu
