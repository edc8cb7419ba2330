#include "platform/jobs/sudden_end.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <utility>

#include "platform/host/interruption.h"
#include "platform/jobs/outcome.h"

namespace edgevp::jobs {
namespace {

constexpr std::array kFatalSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGXCPU, SIGALRM};
/// Among the causes of an end, it stands beside the numbers of signals.
constexpr int kCallOfExit = 0;

/// All is written out beforehand, since a signal handler may not allocate.
struct LastWords {
  struct Text {
    int status;
    std::string error_line, result;
  };

  std::string file;
  std::map<int, Text> by_cause;
  std::map<int, struct sigaction> former_actions;
};

/// It has no destructor, which `exit` would run first.
LastWords* last_words = nullptr;

bool write_whole(int descriptor, const std::string& text) {
  return write(descriptor, text.data(), text.size()) == std::ssize(text);
}

void end_suddenly(int cause) {
  if (last_words == nullptr) {
    return;
  }
  const LastWords::Text& text = last_words->by_cause.at(cause);
  const char* const file = last_words->file.c_str();
  if (!write_whole(open(file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), text.result)) {
    unlink(file);
  }
  write_whole(STDERR_FILENO, text.error_line);
  _exit(text.status);
}

bool watch_for_exits() {
  // The stack that was in use may be the very thing that has overflowed.
  static std::array<char, 1 << 16> spare_stack;
  stack_t stack{};
  stack.ss_sp = spare_stack.data();
  stack.ss_size = spare_stack.size();
  sigaltstack(&stack, nullptr);
  std::atexit([] {
    std::fflush(stdout);
    end_suddenly(kCallOfExit);
  });
  std::at_quick_exit([] { end_suddenly(host::interrupted() ? SIGINT : kCallOfExit); });
  return true;
}

}  // namespace

SuddenEnd::SuddenEnd(const std::filesystem::path& result_file,
                     const std::vector<std::string>& command) {
  [[maybe_unused]] static const bool kWatching = watch_for_exits();
  last_words = new LastWords{.file = absolute(result_file)};
  const auto prepare = [&](int cause, const Ending& ending) {
    last_words->by_cause[cause] = {exit_status(ending.status),
                                   fmt::format("error: {}\n", ending.message),
                                   results::encode(header_of(command, ending))
                                           .dump(2, ' ', false, Json::error_handler_t::replace) +
                                       '\n'};
  };
  prepare(kCallOfExit, {Status::fault, "a model called exit before the firmware had ended"});
  prepare(SIGINT, {Status::interrupted, "interrupted twice, so nothing more was saved"});

  struct sigaction action {};
  action.sa_handler = end_suddenly;
  action.sa_flags = SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (const int signal : kFatalSignals) {
    prepare(signal, {signal == SIGXCPU ? Status::timeout : Status::fault,
                     fmt::format("the host stopped the simulator: {}", strsignal(signal))});
    sigaction(signal, &action, &last_words->former_actions[signal]);
  }
  prepare(SIGALRM, {Status::timeout, "stopped by --timeout inside a model that lets no time pass"});
}

void SuddenEnd::give_up_after(double seconds) {
  alarm(static_cast<unsigned>(std::min<double>(std::ceil(seconds), INT_MAX)));
}

SuddenEnd::~SuddenEnd() {
  give_up_after(0);
  for (const auto& [signal, action] : last_words->former_actions) {
    sigaction(signal, &action, nullptr);
  }
  delete std::exchange(last_words, nullptr);
}

}  // namespace edgevp::jobs
