#include "platform/jobs/run_log.h"

#include <fmt/core.h>

#include "models/common/kernel.h"
#include "platform/host/console.h"
#include "platform/host/units.h"

namespace edgevp::jobs {
namespace {

// Firmware gone wrong must not fill the terminal or the host's memory.
constexpr std::size_t kMaxFigureNames = 10'000;
constexpr std::size_t kMaxWarningKinds = 100;
constexpr std::uint64_t kShownPerKind = 3;

}  // namespace

void RunLog::figure(const FigureRecord& record) {
  if (const auto known = figures_.find(record.name); known != figures_.end()) {
    known->second = record.value;
  } else if (figures_.size() < kMaxFigureNames) {
    figures_.emplace(record.name, record.value);
  }
}

void RunLog::warning(const Diagnostic& diagnostic) {
  std::pair key{diagnostic.device, diagnostic.kind.empty() ? diagnostic.cause : diagnostic.kind};
  if (warnings_.size() >= kMaxWarningKinds && !warnings_.contains(key)) {
    key.second = "other";
  }
  Kind& kind = warnings_[key];
  if (++kind.count > kShownPerKind) {
    return;
  }
  const std::string message = describe(diagnostic);
  host::warning(kind.count < kShownPerKind ? message
                                           : message + " (more of this kind are only counted)");
  if (kind.count == 1) {
    kind.first_message = message;
  }
}

void RunLog::failure(Status status, const Diagnostic& diagnostic) {
  end({status, status == Status::refused ? diagnostic.cause : describe(diagnostic)});
}

void RunLog::firmware_exit(Picoseconds /*time*/, int status) {
  end(status == 0 ? Ending{.firmware_status = 0}
                  : Ending{Status::failed,
                           fmt::format("the firmware exited with status {}", status), status});
}

void RunLog::end(Ending ending) {
  if (!ending_) {
    ending_ = std::move(ending);
  }
  if (sc_core::sc_get_status() == sc_core::SC_RUNNING) {
    sc_core::sc_pause();
  }
}

std::vector<results::Warning> RunLog::warning_list() const {
  std::vector<results::Warning> all;
  all.reserve(warnings_.size());
  for (const auto& [key, kind] : warnings_) {
    all.push_back({key.first, key.second, kind.count, kind.first_message});
  }
  return all;
}

std::string RunLog::describe_pc(std::uint64_t pc) const {
  const std::string symbol = symbols_.describe(pc);
  return fmt::format("PC {:#x}{}{}", pc, symbol.empty() ? "" : " in ", symbol);
}

std::string RunLog::describe(const Diagnostic& diagnostic) const {
  std::string place = "at " + host::show_seconds(to_seconds(diagnostic.time));
  if (diagnostic.pc) {
    place += ", " + describe_pc(*diagnostic.pc);
  }
  return fmt::format("{}: {} ({})", diagnostic.device, diagnostic.cause, place);
}

}  // namespace edgevp::jobs
