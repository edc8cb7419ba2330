// A rendezvous of two tasklets: whichever comes first sleeps until the other does.
#pragma once

#include <defs.h>

/// Returns 0, or EALREADY if another tasklet already waits for `notifier`.
int handshake_wait_for(sysname_t notifier);

void handshake_notify(void);
