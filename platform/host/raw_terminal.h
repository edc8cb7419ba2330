#pragma once

#include <termios.h>

#include <optional>

namespace edgevp::host {

/// While this lives, a terminal on standard input passes each key on at once and without an echo,
/// Ctrl-C included. Ctrl-] interrupts this program in its place.
class RawTerminal {
 public:
  RawTerminal();
  ~RawTerminal();
  RawTerminal(const RawTerminal&) = delete;
  RawTerminal& operator=(const RawTerminal&) = delete;

  /// False unless standard input is a terminal, and this program is in its foreground.
  bool is_active() const { return before_.has_value(); }

 private:
  std::optional<termios> before_;
};

}  // namespace edgevp::host
