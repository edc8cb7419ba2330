#include <fmt/core.h>

#include "models/common/error.h"
#include "platform/cli/shared_options.h"
#include "platform/host/console.h"
#include "platform/host/process.h"
#include "platform/host/table.h"
#include "platform/report/report.h"
#include "platform/report/terminal.h"

namespace edgevp::cli {

int conclude(const jobs::Outcome& outcome) {
  const auto& [status, message, firmware_status] = outcome.ending;
  if (status == Status::ok) {
    if (!outcome.out.empty()) {
      host::print(report::terminal_summary(outcome.result, outcome.out));
    }
    return exit_status(status);
  }
  host::error(message);
  const auto saved = results::decode<results::Result>(outcome.result).checkpoint_steps.value_or(0);
  if (saved > 0 && status != Status::diverged) {
    host::notice(fmt::format("{} steps are saved; add `--resume {}` to continue", saved,
                             host::shell_quote(outcome.out.string())));
  }
  return exit_status(status);
}

int conclude(const jobs::Outcome& outcome, const jobs::SimulationOptions& options) {
  // The page comes first, since printing ends the program if the reader of a pipe has gone.
  std::filesystem::path page;
  try {
    if (!options.result_only && !outcome.out.empty()) {
      page = report::write_report(outcome.result, outcome.out);
    }
  } catch (const InputError& error) {
    host::warning(fmt::format("no report was written: {}", error.what()));
  }
  const int status = conclude(outcome);
  if (status == 0 && !page.empty()) {
    host::print(host::labelled_line("Report", page.string()));
  }
  return status;
}

}  // namespace edgevp::cli
