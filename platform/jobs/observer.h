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
  /// The run has ended, however it did. `result` is result.json, complete but for observers' keys.
  virtual void finish(Simulation& simulation, Json& result) = 0;
};

}  // namespace edgevp::jobs
