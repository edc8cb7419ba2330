/* The board, for programs in C. C++ programs can use the headers of sw/drivers directly. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

static inline uint32_t edgevp_read32(uintptr_t address) {
  return *(volatile uint32_t*)address;
}

static inline void edgevp_write32(uintptr_t address, uint32_t value) {
  *(volatile uint32_t*)address = value;
}

/* Simulated time since reset. */
uint64_t edgevp_nanoseconds(void);

/* Sleeps until interrupt `id` is raised; false if the time runs out first. */
bool edgevp_wait_for_interrupt(unsigned id, uint64_t timeout_microseconds);

/* Calls `handler` whenever interrupt `id` is raised, and unmasks the core. */
void edgevp_attach_interrupt(unsigned id, void (*handler)(unsigned id));

/* Clean before a device reads memory. Flush before it writes, and invalidate afterwards. */
void edgevp_cache_clean(const void* memory, size_t bytes);
void edgevp_cache_flush(const void* memory, size_t bytes);
void edgevp_cache_invalidate(void* memory, size_t bytes);

/* The board has `cpu.cores` cores, and main runs on core 0. The others sleep until they are started
 * on a function; joining sleeps until that has returned. The C library has no locks. */
unsigned edgevp_core_count(void);
unsigned edgevp_this_core(void);
void edgevp_start_core(unsigned core, void (*function)(void* argument), void* argument);
void edgevp_join_core(unsigned core);

/* If a program defines this, it is called at EL3 before anything else, with the MMU off: the place
 * to program secure devices. It is not called where the secure monitor starts the program. */
void edgevp_at_el3(void);

/* Gives the host a named figure. */
void edgevp_report(const char* figure, double value);

#ifdef __cplusplus
}
#endif
