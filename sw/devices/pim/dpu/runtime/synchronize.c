// Barriers, semaphores and handshakes. None calls another function, so a fault's report can name
// its caller.
#include <barrier.h>
#include <defs.h>
#include <errno.h>
#include <handshake.h>
#include <sem.h>

enum { kNobody = 0xff };

/// A queue is a ring through this table, known by its newest member.
static uint8_t next_in_queue[PIM_MAX_TASKLETS];

__bank_inline void sleep_in_queue(uint8_t* newest, uint8_t lock) {
  const uint8_t self = me();
  if (*newest == kNobody) {
    next_in_queue[self] = self;
  } else {
    next_in_queue[self] = next_in_queue[*newest];
    next_in_queue[*newest] = self;
  }
  *newest = self;
  __bank_sleep(lock);
}

void barrier_wait(barrier_t* barrier) {
  const uint8_t lock = barrier->lock;
  __bank_acquire(lock);
  if (barrier->count > 1) {
    --barrier->count;
    sleep_in_queue(&barrier->wait_queue, lock);
    return;
  }
  const uint8_t newest = barrier->wait_queue;
  if (newest != kNobody) {
    // A woken tasklet may join another queue at once, so its link is read first.
    for (uint8_t waiter = next_in_queue[newest], next; waiter != newest; waiter = next) {
      next = next_in_queue[waiter];
      __bank_wake(waiter);
    }
    __bank_wake(newest);
    barrier->wait_queue = kNobody;
    barrier->count = barrier->initial_count;
  }
  __bank_release(lock);
}

void sem_take(sem_t* semaphore) {
  __bank_acquire(semaphore->lock);
  if (--semaphore->count < 0) {
    sleep_in_queue(&semaphore->wait_queue, semaphore->lock);
  } else {
    __bank_release(semaphore->lock);
  }
}

void sem_give(sem_t* semaphore) {
  __bank_acquire(semaphore->lock);
  if (++semaphore->count <= 0) {
    const uint8_t newest = semaphore->wait_queue;
    const uint8_t oldest = next_in_queue[newest];
    next_in_queue[newest] = next_in_queue[oldest];
    semaphore->wait_queue = oldest == newest ? kNobody : newest;
    __bank_wake(oldest);
  }
  __bank_release(semaphore->lock);
}

/// For each notifier: 1 + the tasklet that sleeps in its handshake, which may be itself; or 0.
static uint8_t sleepers[PIM_MAX_TASKLETS];
static ATOMIC_BIT_INIT(handshakes)[PIM_MAX_TASKLETS];

__bank_inline int meet(sysname_t notifier, bool is_waiter) {
  const uintptr_t lock = (uintptr_t)&ATOMIC_BIT_GET(handshakes)[notifier];
  __bank_acquire(lock);
  const uint8_t sleeper = sleepers[notifier];
  if (sleeper == 0) {
    sleepers[notifier] = 1 + me();
    __bank_sleep(lock);
    return 0;
  }
  const bool is_taken = is_waiter && sleeper != 1 + notifier;
  if (!is_taken) {
    sleepers[notifier] = 0;
    __bank_wake(sleeper - 1);
  }
  __bank_release(lock);
  return is_taken ? EALREADY : 0;
}

int handshake_wait_for(sysname_t notifier) {
  const int error = notifier < PIM_MAX_TASKLETS ? meet(notifier, true) : EINVAL;
  if (error != 0) {
    errno = error;
  }
  return error;
}

void handshake_notify(void) {
  meet(me(), false);
}
