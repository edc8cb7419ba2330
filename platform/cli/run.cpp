#include "platform/jobs/run/run.h"

#include <cstdlib>

#include "platform/cli/shared_options.h"
#include "platform/host/console.h"
#include "platform/report/terminal.h"

namespace edgevp::cli {
namespace {

class RunCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    add_run_options(arguments, request_);
    arguments.flag("--quiet", quiet_, "Print no summary");
    add_debug_options(arguments, request_.simulation);
  }

  int run() override {
    request_.setup.reads_standard_input = true;
    const jobs::Outcome outcome = jobs::run(request_);
    if (!outcome.ending.firmware_status) {
      return conclude(outcome);
    }
    // Standard output is the firmware's alone, so that it can be piped and compared.
    if (!quiet_) {
      host::print_aside(fmt::format("\n{}", report::terminal_summary(outcome.result, outcome.out)));
    }
    // A process has eight bits of status, and a failure must not wrap round to success.
    const int status = *outcome.ending.firmware_status;
    return status != 0 && status % 256 == 0 ? EXIT_FAILURE : status;
  }

 private:
  jobs::RunRequest request_;
  bool quiet_ = false;
};

const bool kRunCommand = register_command<RunCommand>("run", "Run your own firmware");

}  // namespace
}  // namespace edgevp::cli
