#pragma once

#include "platform/host/json.h"

namespace edgevp::jobs {

class Simulation;

/// Watches one run: the timeline, a trace, a debugger, a profile. It changes neither a
/// value nor the simulated time.
class Observer {
 public:
  virtual ~Observer() = default;

  /// The board is built, and the output folder is untouched. May throw InputError.
  virtual void check(Simulation& /*simulation*/) const {}
  /// The board is built and loaded, and the output folder is ours. May throw InputError.
  virtual void begin(Simulation& simulation) = 0;
  /// The run has ended, however it did. The simulation's record is complete but for observers'
  /// keys.
  virtual void end(Simulation& simulation);
  /// For an observer that leaves `end` alone, and would have that record as JSON.
  virtual void finish(Simulation& /*simulation*/, Json& /*result*/) {}
};

}  // namespace edgevp::jobs
