/// The options and the ending that several commands share.
#pragma once

#include "platform/cli/command.h"
#include "platform/jobs/outcome.h"
#include "platform/options/requests.h"

namespace edgevp::cli {

/// --gdb and --profile, for the commands that run one simulation.
void add_debug_options(Arguments& arguments, jobs::SimulationOptions& options);

/// Prints the summary, or the reason for a failure. Returns the exit status.
int conclude(const jobs::Outcome& outcome);
/// The same, and writes report.html unless `options` ask for the result alone.
int conclude(const jobs::Outcome& outcome, const jobs::SimulationOptions& options);

}  // namespace edgevp::cli
