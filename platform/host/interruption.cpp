#include "platform/host/interruption.h"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "models/common/status.h"

namespace edgevp::host {
namespace {

std::atomic<std::int64_t> first_signal_ms = 0;

// `timeout` and terminals signal both a process and its group, so a quick repeat is no second
// request.
void note_signal(int /*number*/) {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const std::int64_t now_ms = 1 + time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  std::int64_t first = 0;
  if (!first_signal_ms.compare_exchange_strong(first, now_ms) && now_ms - first > 1000) {
    std::quick_exit(exit_status(Status::interrupted));
  }
}

}  // namespace

void catch_interruptions() {
  struct sigaction action {};
  action.sa_handler = note_signal;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  struct sigaction on_hangup {};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) {  // As nohup leaves it.
    sigaction(SIGHUP, &action, nullptr);
  }
}

bool interrupted() {
  return first_signal_ms != 0;
}

void clear_interruption() {
  first_signal_ms = 0;
}

}  // namespace edgevp::host
