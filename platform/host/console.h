/// What the program says. Results go to standard output; all the rest goes to standard error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "platform/host/stopwatch.h"

namespace edgevp::host {

/// Writes to standard output, clear of any progress bar. A failure goes to `note_failed_write`.
void print(std::string_view text);

/// The same to standard error.
void print_aside(std::string_view text);

void notice(std::string_view message);
void warning(std::string_view message);
void error(std::string_view message);

/// A bar that redraws itself on a terminal. Anywhere else it writes a line every few seconds.
class ProgressBar {
 public:
  ProgressBar(std::string label, std::uint64_t total);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// Cheap enough to call for every item. `detail` follows the counts.
  void update(std::uint64_t done, std::string_view detail = {});

 private:
  std::string label_;
  std::uint64_t total_;
  Stopwatch stopwatch_;
  double drawn_at_ = 0;
};

}  // namespace edgevp::host
