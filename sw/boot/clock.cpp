// The C library's clocks. All count from reset, so that a run repeats exactly.

#include "sw/boot/clock.h"

#include <sys/time.h>
#include <time.h>

using edgevp::boot::kNanosecondsPerSecond;
using edgevp::boot::nanoseconds;

extern "C" {

[[gnu::weak]] int clock_gettime(clockid_t /*clock*/, timespec* time) {
  const std::uint64_t now = nanoseconds();
  time->tv_sec = static_cast<time_t>(now / kNanosecondsPerSecond);
  time->tv_nsec = static_cast<long>(now % kNanosecondsPerSecond);
  return 0;
}

[[gnu::weak]] int gettimeofday(timeval* time, void* /*zone*/) {
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  *time = {.tv_sec = now.tv_sec, .tv_usec = now.tv_nsec / 1000};
  return 0;
}

[[gnu::weak]] clock_t clock() {
  return nanoseconds() / (kNanosecondsPerSecond / CLOCKS_PER_SEC);
}

}  // extern "C"
