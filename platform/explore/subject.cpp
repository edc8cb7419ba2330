#include "platform/explore/subject.h"

namespace edgevp::explore {

jobs::SimulationOptions options_of_point(jobs::SimulationOptions sweep, const Design& design) {
  std::vector<std::string>& settings = sweep.platform.settings;
  settings.insert(settings.end(), design.settings.begin(), design.settings.end());
  sweep.out.clear();
  sweep.force = sweep.result_only = false;
  sweep.trace = soc::TraceLevel::none;
  sweep.observers.clear();
  return sweep;
}

}  // namespace edgevp::explore
