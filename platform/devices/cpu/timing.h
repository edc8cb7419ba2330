#pragma once

#include "models/cpu/core.h"
#include "models/cpu/timing/timing_unit.h"
#include "platform/soc/subsystem.h"

namespace edgevp::soc {

/// The core's timing model: its parameters, its place on the bus, and its coherence checker.
class CoreTiming {
 public:
  void declare(Parameters& parameters);
  void check() const;
  void connect(Board& board, cpu::Core& core);
  void summarize(Summary& summary);

 private:
  void summarize_coherence(Summary& summary) const;

  timing::Config config_;
  timing::TimingUnit* unit_ = nullptr;
  bool is_detailed_ = false;
};

}  // namespace edgevp::soc
