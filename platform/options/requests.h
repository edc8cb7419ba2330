/// The options of each request. They read it from a command line, and print it as one.
#pragma once

#include <string>
#include <vector>

#include "platform/jobs/boot/boot.h"
#include "platform/jobs/run/run.h"
#include "platform/jobs/train/train.h"
#include "platform/options/arguments.h"

namespace edgevp::cli {

/// --platform and --set.
void add_platform_options(Arguments& arguments, soc::PlatformChoice& platform);
/// Those, --out, --force, --timing, --trace and the limits.
void add_simulation_options(Arguments& arguments, jobs::SimulationOptions& options);
/// --trace and its window.
void add_trace_options(Arguments& arguments, jobs::SimulationOptions& options);
/// --batch and --place.
void add_network_options(Arguments& arguments, jobs::NetworkChoice& network);
/// --data and what says how to read it.
void add_recipe_options(Arguments& arguments, jobs::RecipeChoice& recipe);
void add_data_options(Arguments& arguments, formats::DataRequest& data);

/// What is trained, how and on what, with all the above. `explore` takes these too, and hands them
/// to its points.
void add_training_options(Arguments& arguments, jobs::TrainRequest& request);
/// The program of `run` and what it starts with, which `explore` takes likewise.
void add_firmware_options(Arguments& arguments, jobs::RunRequest& request);

/// All of each command but the options for debugging.
void add_train_options(Arguments& arguments, jobs::TrainRequest& request);
void add_eval_options(Arguments& arguments, jobs::NetworkRequest& request, bool& untrained);
void add_run_options(Arguments& arguments, jobs::RunRequest& request);
void add_boot_options(Arguments& arguments, jobs::BootRequest& request);

/// The command line that makes the request, from "edgevp" on. It has no option that changes
/// nothing.
std::vector<std::string> train_command(const jobs::TrainRequest& request);
std::vector<std::string> eval_command(const jobs::NetworkRequest& request);
std::vector<std::string> run_command(const jobs::RunRequest& request);

}  // namespace edgevp::cli
