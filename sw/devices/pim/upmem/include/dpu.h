// The host interface of the UPMEM SDK, for ARM firmware. A DPU is a PIM bank.
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dpu_error_t {
  DPU_OK,
  DPU_ERR_ALLOCATION,
  DPU_ERR_INVALID_DPU_SET,
  DPU_ERR_ELF_NO_SUCH_FILE,
  DPU_ERR_ELF_INVALID_FILE,
  DPU_ERR_NO_PROGRAM_LOADED,
  DPU_ERR_UNKNOWN_SYMBOL,
  DPU_ERR_INVALID_SYMBOL_ACCESS,
  DPU_ERR_INVALID_WRAM_ACCESS,
  DPU_ERR_INVALID_MRAM_ACCESS,
  DPU_ERR_INVALID_MEMORY_TRANSFER,
  DPU_ERR_DIFFERENT_DPU_PROGRAMS,
  DPU_ERR_DPU_FAULT,
  DPU_ERR_SG_LENGTH_MISMATCH,
} dpu_error_t;

/// The error's name.
const char* dpu_api_status_to_string(dpu_error_t error);
/// The name and, for the latest error, its sizes and limits. The caller frees the text.
char* dpu_error_to_string(dpu_error_t error);

#define DPU_CHECK(call, on_error)                                                          \
  do {                                                                                     \
    const dpu_error_t __error = (call);                                                    \
    if (__error != DPU_OK) {                                                               \
      char* __text = dpu_error_to_string(__error);                                         \
      fprintf(stderr, "%s:%d(%s): DPU error: %s\n", __FILE__, __LINE__, __func__, __text); \
      free(__text);                                                                        \
      on_error;                                                                            \
    }                                                                                      \
  } while (0)
#define DPU_ASSERT(call) DPU_CHECK(call, exit(EXIT_FAILURE))

// Sets of DPUs.

struct dpu_t;

struct dpu_set_t {
  struct dpu_t* dpu;  ///< The first; the others follow it.
  uint32_t count;
};

#define DPU_ALLOCATE_ALL UINT32_MAX
#define DPU_RANK_SIZE 64

/// `profile` is ignored: the platform's pim.* parameters describe the DPUs.
dpu_error_t dpu_alloc(uint32_t count, const char* profile, struct dpu_set_t* set);
dpu_error_t dpu_alloc_ranks(uint32_t count, const char* profile, struct dpu_set_t* set);
dpu_error_t dpu_free(struct dpu_set_t set);
dpu_error_t dpu_get_nr_dpus(struct dpu_set_t set, uint32_t* count);
dpu_error_t dpu_get_nr_ranks(struct dpu_set_t set, uint32_t* count);

/// `DPU_FOREACH(set, dpu)` or `DPU_FOREACH(set, dpu, index)`; the body may change the index.
#define DPU_FOREACH(...) __DPU_EACH(1, __VA_ARGS__, __walk.unused, )
#define DPU_RANK_FOREACH(...) __DPU_EACH(DPU_RANK_SIZE, __VA_ARGS__, __walk.unused, )

struct __dpu_walk {
  struct dpu_set_t whole;
  uint32_t step;
  uint32_t unused;
};

/// Sets `part` to the one at `step` of the set's parts of `size` DPUs, if there is one.
bool __dpu_part(struct dpu_set_t set, uint32_t step, uint32_t size, struct dpu_set_t* part);

#define __DPU_EACH(size, set, part, index, ...)                                       \
  for (struct __dpu_walk __walk = {(set), 0, 0};                                      \
       (index) = __walk.step, __dpu_part(__walk.whole, __walk.step, (size), &(part)); \
       ++__walk.step)

// Programs.

struct dpu_program_t;

struct dpu_symbol_t {
  uint32_t address;
  uint32_t size;
};

struct dpu_incbin_t {
  const uint8_t* buffer;
  const uint8_t* end;
};

/// Puts the file at `path` into this program, as `struct dpu_incbin_t name`.
#define DPU_INCBIN(name, path)                                                             \
  __asm__(".pushsection .rodata\n.balign 8\n" #name "_begin: .incbin \"" path "\"\n" #name \
          "_end:\n.popsection");                                                           \
  extern const uint8_t name##_begin[], name##_end[];                                       \
  struct dpu_incbin_t name = {name##_begin, name##_end};

/// `program` may be null. What it receives lasts until the DPUs are freed or loaded again.
dpu_error_t dpu_load(struct dpu_set_t set, const char* path, struct dpu_program_t** program);
dpu_error_t dpu_load_from_memory(struct dpu_set_t set, const uint8_t* file, size_t bytes,
                                 struct dpu_program_t** program);
dpu_error_t dpu_load_from_incbin(struct dpu_set_t set, struct dpu_incbin_t* file,
                                 struct dpu_program_t** program);
dpu_error_t dpu_get_symbol(struct dpu_program_t* program, const char* name,
                           struct dpu_symbol_t* symbol);

typedef enum dpu_launch_policy_t { DPU_ASYNCHRONOUS, DPU_SYNCHRONOUS } dpu_launch_policy_t;

dpu_error_t dpu_launch(struct dpu_set_t set, dpu_launch_policy_t policy);
dpu_error_t dpu_status(struct dpu_set_t set, bool* done, bool* fault);
dpu_error_t dpu_sync(struct dpu_set_t set);

typedef unsigned dpu_callback_flags_t;
enum {
  DPU_CALLBACK_DEFAULT = 0,
  DPU_CALLBACK_ASYNC = 1,
  DPU_CALLBACK_NONBLOCKING = 2,
  DPU_CALLBACK_SINGLE_CALL = 4,
  DPU_CALLBACK_PARALLEL = 8,
};

/// Calls `callback(rank, its index, context)` as each rank stops, or with DPU_CALLBACK_SINGLE_CALL
/// once for the whole set. There are no threads: all calls have ended when this returns.
dpu_error_t dpu_callback(struct dpu_set_t set,
                         dpu_error_t (*callback)(struct dpu_set_t, uint32_t, void*), void* context,
                         dpu_callback_flags_t flags);

// Transfers. Each waits for its DPUs to stop, and has ended when it returns, DPU_XFER_ASYNC or not.

#define DPU_MRAM_HEAP_POINTER_NAME "__sys_used_mram_end"

typedef enum dpu_xfer_t { DPU_XFER_TO_DPU, DPU_XFER_FROM_DPU } dpu_xfer_t;

typedef unsigned dpu_xfer_flags_t;
enum { DPU_XFER_DEFAULT = 0, DPU_XFER_NO_RESET = 1, DPU_XFER_ASYNC = 2, DPU_XFER_PARALLEL = 4 };

/// Notes a buffer for the next push; null leaves the DPUs out of it.
dpu_error_t dpu_prepare_xfer(struct dpu_set_t set, void* buffer);
dpu_error_t dpu_push_xfer(struct dpu_set_t set, dpu_xfer_t direction, const char* name,
                          uint32_t offset, size_t bytes, dpu_xfer_flags_t flags);
dpu_error_t dpu_broadcast_to(struct dpu_set_t set, const char* name, uint32_t offset,
                             const void* from, size_t bytes, dpu_xfer_flags_t flags);
dpu_error_t dpu_copy_to(struct dpu_set_t set, const char* name, uint32_t offset, const void* from,
                        size_t bytes);
/// The set must be one DPU.
dpu_error_t dpu_copy_from(struct dpu_set_t set, const char* name, uint32_t offset, void* to,
                          size_t bytes);

// The same four, for a symbol from dpu_get_symbol().
dpu_error_t dpu_push_xfer_symbol(struct dpu_set_t set, dpu_xfer_t direction,
                                 struct dpu_symbol_t symbol, uint32_t offset, size_t bytes,
                                 dpu_xfer_flags_t flags);
dpu_error_t dpu_broadcast_to_symbol(struct dpu_set_t set, struct dpu_symbol_t symbol,
                                    uint32_t offset, const void* from, size_t bytes,
                                    dpu_xfer_flags_t flags);
dpu_error_t dpu_copy_to_symbol(struct dpu_set_t set, struct dpu_symbol_t symbol, uint32_t offset,
                               const void* from, size_t bytes);
dpu_error_t dpu_copy_from_symbol(struct dpu_set_t set, struct dpu_symbol_t symbol, uint32_t offset,
                                 void* to, size_t bytes);

// Scatter-gather transfers: each DPU's bytes are any number of blocks of the host's memory.

struct sg_block_info {
  uint8_t* addr;
  uint32_t length;
};

/// Gives the block with that index of the DPU with that index, or returns false after its last.
typedef bool (*get_block_func_t)(struct sg_block_info* block, uint32_t dpu, uint32_t index,
                                 void* args);

typedef struct get_block_t {
  get_block_func_t f;
  void* args;
  size_t args_size;
} get_block_t;

typedef unsigned dpu_sg_xfer_flags_t;
enum { DPU_SG_XFER_DEFAULT = 0, DPU_SG_XFER_ASYNC = 2, DPU_SG_XFER_DISABLE_LENGTH_CHECK = 4 };

/// A DPU's blocks must come to `bytes`. Without the check they may be shorter, and it is sent
/// zeros.
dpu_error_t dpu_push_sg_xfer(struct dpu_set_t set, dpu_xfer_t direction, const char* name,
                             uint32_t offset, size_t bytes, get_block_t* blocks,
                             dpu_sg_xfer_flags_t flags);
dpu_error_t dpu_push_sg_xfer_symbol(struct dpu_set_t set, dpu_xfer_t direction,
                                    struct dpu_symbol_t symbol, uint32_t offset, size_t bytes,
                                    get_block_t* blocks, dpu_sg_xfer_flags_t flags);

/// Writes what one DPU printed in its last launch; the first puts a heading above it.
dpu_error_t dpu_log_read(struct dpu_set_t set, FILE* stream);
dpu_error_t dpulog_read_for_dpu(struct dpu_t* dpu, FILE* stream);

#ifdef __cplusplus
}
#endif
