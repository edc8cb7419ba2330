#include "platform/explore/best_trace.h"

#include <fmt/core.h>

#include "platform/host/console.h"
#include "platform/host/process.h"
#include "platform/options/requests.h"
#include "platform/trace/records.h"

namespace edgevp::explore {

void trace_best_point(std::vector<std::string> point_command, const jobs::SimulationOptions& sweep,
                      const std::filesystem::path& out) {
  cli::add_options(point_command, cli::spell(sweep, cli::add_trace_options));
  const std::filesystem::path scratch = out / "best.partial";
  cli::add_options(point_command, {"--result-only", "--force", "--out", scratch});

  const host::Captured run = host::capture({point_command});
  std::error_code missing;
  rename(scratch / trace::kTraceFile, out / trace::kTraceFile, missing);
  if (missing) {
    host::warning(fmt::format("the best point could not be traced: {}", run.errors));
  } else {
    host::notice(
        fmt::format("{} is the trace of the best point", (out / trace::kTraceFile).string()));
  }
  remove_all(scratch, missing);
}

}  // namespace edgevp::explore
