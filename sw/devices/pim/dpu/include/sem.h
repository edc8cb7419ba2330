// Counting semaphores. Waiters sleep, and wake in the order in which they came.
#pragma once

#include <atomic_bit.h>

typedef struct sem_t {
  uint8_t wait_queue;  ///< The last tasklet to wait, or 0xff.
  int8_t count;        ///< Below zero, the number of waiters.
  uint8_t lock;
} sem_t;

#define SEMAPHORE_INIT(name, units)                                                  \
  _Static_assert((units) >= 0 && (units) < 128, "a semaphore holds 0 to 127 units"); \
  sem_t name = {0xff, (units), __RUNTIME_LOCK};

void sem_take(sem_t* semaphore);
void sem_give(sem_t* semaphore);
