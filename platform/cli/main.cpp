#include "platform/cli/main.h"

#include <csignal>
#include <cstdlib>
#include <new>

#include "models/common/error.h"
#include "models/common/kernel.h"
#include "models/common/status.h"
#include "platform/cli/command.h"
#include "platform/host/console.h"
#include "platform/host/files.h"
#include "platform/soc/kernel_reports.h"

int sc_main(int argc, char** argv) {
  using namespace edgevp;
  int status = exit_status(Status::fault);
  std::string said;
  try {
    status = cli::dispatch({argv, argv + argc});
  } catch (const InputError& error) {
    host::error(said = error.what());
    status = exit_status(Status::refused);
  } catch (const std::bad_alloc&) {
    host::error("the host has run out of memory");
  } catch (const std::exception& error) {
    host::error(error.what());
  }
  host::print("");  // Flushes what a model has printed by itself.
  if (const auto& failure = host::failed_write();
      failure && (status == exit_status(Status::ok) || status == exit_status(Status::refused))) {
    if (said != *failure) {
      host::error(*failure);
    }
    return exit_status(Status::fault);
  }
  return status;
}

namespace edgevp::cli {

int main(int argc, char** argv) {
  // Standard output is for results alone.
  setenv("SC_COPYRIGHT_MESSAGE", "DISABLE", 1);
  soc::route_kernel_reports();
  // A file that outgrows its quota must fail a write, which is reported, and not kill the run.
  std::signal(SIGXFSZ, SIG_IGN);
  return sc_core::sc_elab_and_sim(argc, argv);
}

}  // namespace edgevp::cli
