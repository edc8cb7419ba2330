#include "platform/cli/shared_options.h"

#include "models/common/error.h"
#include "platform/host/units.h"
#include "platform/jobs/network/placement.h"

namespace edgevp::cli {

void add_platform_options(Arguments& arguments, soc::PlatformChoice& platform) {
  arguments.text("--platform NAME|FILE", platform.name, "zynqmp (the default), rpi3 or a TOML file")
      .group("Platform");
  arguments
      .list("--set KEY=VALUE", platform.settings, "Set a parameter; `edgevp describe` lists them")
      .group("Platform");
}

void add_simulation_options(Arguments& arguments, jobs::SimulationOptions& options) {
  options.command = command_line();
  add_platform_options(arguments, options.platform);
  for (Option option :
       {arguments.path("--out DIR", options.out,
                       "Output folder (default: a new one in edgevp-runs)"),
        arguments.flag("--force", options.force, "Overwrite another run's output"),
        arguments.flag("--result-only", options.result_only,
                       "Write no weights, checkpoint, predictions or report"),
        arguments.choice("--timing MODE", options.timing,
                         {soc::kTimingModes.begin(), soc::kTimingModes.end()},
                         "off, fast (the default) or detailed"),
        arguments.seconds("--max-time T", options.max_time, "Limit of simulated time, such as 2s"),
        arguments.seconds("--timeout T", options.timeout, "Limit of wall time, such as 10min")}) {
    option.group("Simulation");
  }
  add_trace_options(arguments, options);
}

void add_network_options(Arguments& arguments, jobs::NetworkChoice& network) {
  arguments.list("--place LAYERS=DEVICE", network.places,
                 "Run layers (4, 4-6 or 0,2) on one of " + jobs::list_devices());
  arguments.count("--batch N", network.batch, "Samples in a step, in place of the cfg's", 1,
                  plan::kMaxBatch);
}

void add_data_options(Arguments& arguments, formats::DataRequest& data) {
  const auto read_share = [&data](const std::string& word) {
    data.held_out = host::parse_quantity(word, host::Dimension::none);
    if (data.held_out < 0 || data.held_out > 1) {
      throw InputError("'{}' is not a share from 0 to 1", word);
    }
  };
  for (Option option :
       {arguments
            .text("--data DATA", data.source,
                  "fashion-mnist, an IDX or CIFAR-10 folder, a Darknet data file or a CSV file")
            .required(),
        arguments.path("--data-root DIR", data.root, "Where to look for a data file's images"),
        arguments.text("--target COLUMNS", data.target_columns, "The CSV columns to predict"),
        arguments.text("--ignore COLUMNS", data.ignored_columns, "CSV columns to leave out"),
        arguments.add("--held-out SHARE", read_share, "CSV rows kept for the test (default 0.2)"),
        arguments.path("--test-data FILE", data.test_file, "A second CSV file to test on"),
        arguments.count("--test-samples N", data.max_test, "Test on only the first N samples", 1,
                        formats::kAllSamples)}) {
    option.group("Data");
  }
}

}  // namespace edgevp::cli
