// The end of a program.

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "sw/boot/semihosting.h"
#include "sw/boot/streams.h"

extern "C" {

[[gnu::weak]] void _exit(int status) {
  namespace semihosting = edgevp::boot::semihosting;
  constexpr std::uint64_t kApplicationExit = 0x20026;
  edgevp::boot::flush_streams();
  for (;;) {
    semihosting::call(semihosting::Operation::exit, kApplicationExit, status);
  }
}

[[gnu::weak]] pid_t getpid() {
  return 1;
}

/// Where abort and raise end up. The status is the one a shell would give.
[[gnu::weak]] int kill(pid_t /*pid*/, int signal) {
  _exit(128 + signal);
}

}  // extern "C"
