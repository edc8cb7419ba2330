#include "platform/host/raw_terminal.h"

#include <unistd.h>

namespace edgevp::host {

RawTerminal::RawTerminal() {
  termios mode{};
  const pid_t foreground = tcgetpgrp(STDIN_FILENO);
  if (tcgetattr(STDIN_FILENO, &mode) != 0 || (foreground > 0 && foreground != getpgrp())) {
    return;
  }
  before_ = mode;
  mode.c_iflag &= ~(ICRNL | IXON);
  mode.c_lflag &= ~(ICANON | ECHO | IEXTEN);
  mode.c_cc[VINTR] = ']' - '@';
  mode.c_cc[VQUIT] = mode.c_cc[VSUSP] = _POSIX_VDISABLE;
  mode.c_cc[VMIN] = 1;
  mode.c_cc[VTIME] = 0;
  tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

RawTerminal::~RawTerminal() {
  if (before_) {
    tcsetattr(STDIN_FILENO, TCSANOW, &*before_);
  }
}

}  // namespace edgevp::host
