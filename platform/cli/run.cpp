/// The commands that run software of the user's own: `run` and `boot`.

#include "platform/jobs/run/run.h"

#include <cstdlib>

#include "models/common/error.h"
#include "platform/cli/shared_options.h"
#include "platform/host/console.h"
#include "platform/host/raw_terminal.h"
#include "platform/jobs/boot/boot.h"
#include "platform/report/terminal.h"

namespace edgevp::cli {
namespace {

class SoftwareCommand : public Command {
 protected:
  void declare_shared(Arguments& arguments, jobs::RunRequest& request) {
    request.setup.reads_standard_input = true;
    arguments.flag("--quiet", quiet_, "Print no summary");
    add_debug_options(arguments, request.simulation);
  }

  int finish(const jobs::Outcome& outcome) const {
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
  bool quiet_ = false;
};

class RunCommand : public SoftwareCommand {
 public:
  void declare(Arguments& arguments) override {
    add_run_options(arguments, request_);
    declare_shared(arguments, request_);
  }

  int run() override { return finish(jobs::run(request_)); }

 private:
  jobs::RunRequest request_;
};

class BootCommand : public SoftwareCommand {
 public:
  void declare(Arguments& arguments) override {
    add_boot_options(arguments, request_);
    declare_shared(arguments, request_);
  }

  int run() override {
    if (request_.kernel.empty() && request_.bios.empty()) {
      throw InputError("there is nothing to boot: give --kernel IMAGE or --bios FILE");
    }
    return finish(boot_on_console());
  }

 private:
  jobs::Outcome boot_on_console() const {
    const host::RawTerminal terminal;
    if (terminal.is_active()) {
      host::notice("keys go to the board's console; Ctrl-] ends the run");
    }
    return jobs::boot(request_);
  }

  jobs::BootRequest request_;
};

const bool kRunCommand = register_command<RunCommand>("run", "Run your own firmware");
const bool kBootCommand =
    register_command<BootCommand>("boot", "Boot Linux, U-Boot or other software for boards");

}  // namespace
}  // namespace edgevp::cli
