/// The options and the ending that several commands share.
#pragma once

#include "platform/cli/command.h"
#include "platform/jobs/network/network_request.h"
#include "platform/jobs/outcome.h"
#include "platform/jobs/simulation_options.h"

namespace edgevp::cli {

/// --platform and --set.
void add_platform_options(Arguments& arguments, soc::PlatformChoice& platform);
/// Those, --out, --force, --timing, --trace and the limits.
void add_simulation_options(Arguments& arguments, jobs::SimulationOptions& options);
/// --trace and its window.
void add_trace_options(Arguments& arguments, jobs::SimulationOptions& options);
/// --gdb and --profile, for the commands that run one simulation.
void add_debug_options(Arguments& arguments, jobs::SimulationOptions& options);
/// --batch and --place.
void add_network_options(Arguments& arguments, jobs::NetworkChoice& network);
/// --data and what says how to read it.
void add_data_options(Arguments& arguments, formats::DataRequest& data);

/// Prints the summary, or the reason for a failure. Returns the exit status.
int conclude(const jobs::Outcome& outcome);
/// The same, and writes report.html unless `options` ask for the result alone.
int conclude(const jobs::Outcome& outcome, const jobs::SimulationOptions& options);

}  // namespace edgevp::cli
