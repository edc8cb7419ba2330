// A barrier that can be used again and again. Tasklets sleep while they wait.
#pragma once

#include <atomic_bit.h>

/// Kernels may fill one themselves, so the fields are the UPMEM SDK's.
typedef struct barrier_t {
  uint8_t wait_queue;  ///< The last tasklet to arrive, or 0xff.
  uint8_t count;       ///< How many are still to come.
  uint8_t initial_count;
  uint8_t lock;
} barrier_t;

/// C cannot cut an address down to a byte in an initialiser, so barriers declared here share a
/// lock.
#define BARRIER_INIT(name, tasklets)                                                        \
  _Static_assert((tasklets) > 0 && (tasklets) < 128, "a barrier is for 1 to 127 tasklets"); \
  barrier_t name = {0xff, (tasklets), (tasklets), __RUNTIME_LOCK};

void barrier_wait(barrier_t* barrier);
