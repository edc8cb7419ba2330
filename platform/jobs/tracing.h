#pragma once

#include <optional>

#include "platform/jobs/observer.h"
#include "platform/trace/recorder.h"

namespace edgevp::jobs {

/// Records trace.db at the level of the run's options, and adds `trace` to result.json.
class Tracing final : public Observer {
 public:
  trace::Settings settings;

  void check(Simulation& simulation) const override;
  void begin(Simulation& simulation) override;
  void end(Simulation& simulation) override;

 private:
  std::optional<trace::Recorder> recorder_;
};

}  // namespace edgevp::jobs
