/* Does what its argument names, on as many cores as there are. */

#include <edgevp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kWords = 1 << 19 };
static double *from, *to;
static volatile uint64_t reserved[8] __attribute__((aligned(64)));
static volatile int turn __attribute__((aligned(4096)));

/* Every core does the same amount. Returns the nanoseconds until the last has finished. */
static double on_all(void (*function)(void*)) {
  const uint64_t start = edgevp_nanoseconds();
  for (uintptr_t core = 1; core < edgevp_core_count(); ++core) {
    edgevp_start_core(core, function, (void*)core);
  }
  function(0);
  for (unsigned core = 1; core < edgevp_core_count(); ++core) {
    edgevp_join_core(core);
  }
  return edgevp_nanoseconds() - start;
}

__attribute__((noinline)) void compute(void* core) {
  float value = (uintptr_t)core;
  for (int round = 0; round < 200000; ++round) {
    value = value * 0.999F + 1;
    __asm__ volatile("" : "+w"(value));
  }
}

static void copy(void* core) {
  const size_t words = kWords / edgevp_core_count();
  memcpy(to + words * (uintptr_t)core, from + words * (uintptr_t)core, words * sizeof(double));
}

static void store_and_restore(void* unused) {
  while (turn == 0) {
  }
  reserved[1] = 1;
  reserved[1] = 0;
  turn = 2;
}

static int keeps_reservation(void) {
  unsigned failed;
  edgevp_start_core(1, store_and_restore, 0);
  __asm__ volatile("ldxr xzr, [%0]" ::"r"(reserved) : "memory");
  for (turn = 1; turn != 2;) {
  }
  __asm__ volatile("stxr %w0, xzr, [%1]" : "=&r"(failed) : "r"(reserved) : "memory");
  return !failed;
}

__attribute__((noinline)) void sleep_for_good(void* unused) {
  __asm__ volatile("wfi");
}

__attribute__((noinline)) void store_to_nowhere(void* unused) {
  *(volatile int*)8 = 0x77;
}

__attribute__((noinline)) void fill(void* unused) {
  memset(from, 1, 64);
  __asm__ volatile("");
}

/* Core 1 writes what the DMA then reads. */
static void send_from_another_core(int cleans) {
  edgevp_start_core(1, fill, 0);
  edgevp_join_core(1);
  if (cleans) {
    edgevp_cache_clean(from, 64);
  }
  edgevp_write32(0x0C100000, 1);
  edgevp_write32(0x0C100018, (uintptr_t)from);
  edgevp_write32(0x0C100028, 64);
  on_all(compute);
}

static void read_flags(void* unused) {
  edgevp_read32(0x09000018);
}

int main(int argc, char** argv) {
  const char* what = argv[1];
  from = aligned_alloc(64, kWords * sizeof(double));
  to = aligned_alloc(64, kWords * sizeof(double));
  if (strcmp(what, "scale") == 0) {
    on_all(copy);
    edgevp_report("compute", edgevp_core_count() / on_all(compute));
    edgevp_report("copy", 1 / on_all(copy));
  } else if (strcmp(what, "compute") == 0) {
    on_all(compute);
    on_all(read_flags);
  } else if (strcmp(what, "restore") == 0) {
    puts(keeps_reservation() ? "kept" : "lost");
  } else if (strcmp(what, "dirty") == 0 || strcmp(what, "clean") == 0) {
    send_from_another_core(what[0] == 'c');
  } else {
    edgevp_start_core(2, strcmp(what, "crash") == 0 ? store_to_nowhere : sleep_for_good, 0);
    edgevp_join_core(2);
  }
  return 0;
}
