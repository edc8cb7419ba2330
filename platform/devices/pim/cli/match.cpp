#include "platform/devices/pim/jobs/match.h"

#include "platform/cli/shared_options.h"
#include "sw/devices/pim/bank.h"
#include "sw/devices/pim/match/job.h"

namespace edgevp::cli {
namespace {

class MatchCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.path("SERIES", request_.series, "A text or CSV file of numbers").required();
    arguments.text("--column COLUMN", request_.column, "Its column, by name or from 1");
    const Option query =
        arguments.path("--query FILE", request_.query, "Find the window most like this series");
    const Option window =
        arguments
            .count("--window M", request_.window,
                   "Compute the matrix profile of windows this long, its top motif and discord",
                   abi::match::kMinWindow, abi::match::kMaxWindow)
            .excludes(query);
    arguments.text("--query-column COLUMN", request_.query_column, "The query's column")
        .excludes(window);
    arguments
        .count("--exclusion N", request_.exclusion,
               "A neighbour starts more than N values away (default: M/4, rounded up)", 0,
               UINT32_MAX)
        .excludes(query);
    const Option kernel =
        arguments
            .path("--kernel K.elf", request_.kernel,
                  "Run your own kernel on the query, with the interface of PrIM's")
            .excludes(window);
    arguments
        .count("--tasklets N", request_.tasklets, "Tasklets in each bank (default 16)", 1,
               PIM_MAX_TASKLETS)
        .excludes(kernel);
    add_simulation_options(arguments, request_.simulation);
  }

  int run() override { return conclude(jobs::match(request_), request_.simulation); }

 private:
  jobs::MatchRequest request_;
};

const bool kMatchCommand =
    register_command<MatchCommand>("match", "Search a time series in the PIM banks");

}  // namespace
}  // namespace edgevp::cli
