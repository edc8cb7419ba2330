// A tasklet's identity.
#pragma once

#include <bank_instructions.h>

#ifndef NR_TASKLETS
#define NR_TASKLETS 1
#endif
#define NR_THREADS PIM_MAX_TASKLETS
#define DPU_NR_THREADS PIM_MAX_TASKLETS

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

typedef unsigned int sysname_t;
typedef unsigned int thread_id_t;

/// The calling tasklet's number, from 0.
__bank_inline sysname_t me(void) {
  sysname_t id;
  __asm__(__BANK_INSTRUCTION "%[rd], x0, x0"
          : [rd] "=r"(id)
          : __BANK_ENCODING(PIM_GROUP_ROUTINE, PIM_ROUTINE_TASKLET_ID));
  return id;
}

/// How many bytes of its stack the calling tasklet has left.
int check_stack(void);

/// Stops the whole bank with a fault.
__attribute__((noreturn)) __bank_inline void halt(void) {
  __bank_fault(PIM_FAULT_HALT, 0, 0);
}
