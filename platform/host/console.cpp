#include "platform/host/console.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "platform/host/files.h"

namespace edgevp::host {
namespace {

constexpr double kTerminalInterval = 0.1;
constexpr double kLogInterval = 5;
constexpr std::size_t kBarWidth = 24;

bool bar_is_showing = false;

void put(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void erase_bar() {
  if (std::exchange(bar_is_showing, false)) {
    put(stderr, "\r\033[K");
  }
}

void say(std::string_view level, std::string_view message) {
  // Messages quote files and firmware, whose control characters must not drive the terminal.
  std::string line = fmt::format("{}: ", level);
  for (const unsigned char letter : message) {
    const bool is_control = std::iscntrl(letter) != 0 && letter != '\n' && letter != '\t';
    line += is_control ? fmt::format("\\x{:02x}", letter) : std::string(1, letter);
  }
  print_aside(line + '\n');
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

}  // namespace

void print(std::string_view text) {
  erase_bar();
  put(stdout, text);
  if (std::ferror(stdout) != 0) {
    note_failed_write(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

void print_aside(std::string_view text) {
  erase_bar();
  std::fflush(stdout);
  put(stderr, text);
}

void notice(std::string_view message) {
  say("notice", message);
}
void warning(std::string_view message) {
  say("warning", message);
}
void error(std::string_view message) {
  say("error", message);
}

ProgressBar::ProgressBar(std::string label, std::uint64_t total)
    : label_(std::move(label)), total_(std::max<std::uint64_t>(total, 1)) {}

ProgressBar::~ProgressBar() {
  erase_bar();
}

void ProgressBar::update(std::uint64_t done, std::string_view detail) {
  static const bool kOnTerminal = isatty(STDERR_FILENO) != 0;
  const double elapsed = stopwatch_.seconds();
  if (elapsed - drawn_at_ < (kOnTerminal ? kTerminalInterval : kLogInterval)) {
    return;
  }
  drawn_at_ = elapsed;

  const double fraction = std::min(1.0, static_cast<double>(done) / static_cast<double>(total_));
  const auto filled = static_cast<std::size_t>(fraction * kBarWidth);
  std::string line =
      fmt::format("{} [{:.<{}}] {}/{}", label_, std::string(filled, '#'), kBarWidth, done, total_);
  if (!detail.empty()) {
    line += fmt::format("  {}", detail);
  }
  if (done > 0) {
    line += fmt::format("  {:.0f} s left", elapsed * (1 - fraction) / fraction);
  }
  put(stderr, kOnTerminal ? fmt::format("\r{}\033[K", line.substr(0, terminal_columns() - 1))
                          : line + '\n');
  bar_is_showing = kOnTerminal;
}

}  // namespace edgevp::host
