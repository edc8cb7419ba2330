// The bank's one performance counter. It reads in steps of 16, and counts cycles from each launch.
#pragma once

#include <bank_instructions.h>

#ifndef CLOCKS_PER_SEC
/// The bank's clock, in hertz.
extern const volatile uint32_t CLOCKS_PER_SEC;
#endif

typedef uint64_t perfcounter_t;

typedef enum {
  COUNT_SAME = PIM_COUNT_SAME,
  COUNT_CYCLES = PIM_COUNT_CYCLES,
  COUNT_INSTRUCTIONS = PIM_COUNT_INSTRUCTIONS,
  COUNT_NOTHING = PIM_COUNT_NOTHING,
} perfcounter_config_t;

/// Returns the value that the counter had.
perfcounter_t perfcounter_config(perfcounter_config_t mode, bool reset_value);

perfcounter_t perfcounter_get(void);
