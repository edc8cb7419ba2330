// Uses dpu.h in the way that its first argument names, on as many DPUs as its second says.
#include <assert.h>
#include <dpu.h>
#include <string.h>

#include "orders.h"

static struct dpu_set_t set, dpu;
static uint32_t each;

static void give(struct dpu_set_t to, uint32_t order, uint32_t operand) {
  DPU_ASSERT(dpu_copy_to(to, "order", 0, &order, sizeof order));
  DPU_ASSERT(dpu_broadcast_to(to, "operand", 0, &operand, sizeof operand, DPU_XFER_DEFAULT));
}

static void mix_everywhere(void) {
  uint64_t(*inputs)[NR_TASKLETS] = malloc(set.count * sizeof *inputs);
  uint32_t(*results)[NR_TASKLETS] = malloc(set.count * sizeof *results);
  DPU_FOREACH(set, dpu, each) {
    for (uint32_t tasklet = 0; tasklet < NR_TASKLETS; ++tasklet) {
      inputs[each][tasklet] = each * 100 + tasklet;
    }
    DPU_ASSERT(dpu_prepare_xfer(dpu, inputs[each++]));
  }
  DPU_ASSERT(dpu_push_xfer(set, DPU_XFER_TO_DPU, DPU_MRAM_HEAP_POINTER_NAME, 0, sizeof *inputs,
                           DPU_XFER_DEFAULT));
  give(set, kMix, 50);
  DPU_ASSERT(dpu_launch(set, DPU_ASYNCHRONOUS));
  bool done = true, fault = true;
  DPU_ASSERT(dpu_status(set, &done, &fault));
  assert(!done && !fault);

  DPU_FOREACH(set, dpu, each) {
    DPU_ASSERT(dpu_prepare_xfer(dpu, results[each]));
  }
  DPU_ASSERT(
      dpu_push_xfer(set, DPU_XFER_FROM_DPU, "results", 0, sizeof *results, DPU_XFER_DEFAULT));
  DPU_ASSERT(dpu_sync(set));
  assert(each == set.count);
  for (uint32_t index = 0; index < set.count * NR_TASKLETS; ++index) {
    assert(results[index / NR_TASKLETS][index % NR_TASKLETS] ==
           mix(inputs[index / NR_TASKLETS][index % NR_TASKLETS], 50));
  }
  puts("all mixed");
}

static void show(dpu_error_t error) {
  char* text = dpu_error_to_string(error);
  puts(text);
  free(text);
}

// A DPU's blocks are a column of a table that has a row for each tasklet.
static bool get_cell(struct sg_block_info* block, uint32_t column, uint32_t row, void* table) {
  *block = (struct sg_block_info){(uint8_t*)((uint64_t*)table + row * set.count + column), 8};
  return row < NR_TASKLETS;
}

static dpu_error_t report_rank(struct dpu_set_t rank, uint32_t index, void* name) {
  bool done = false, fault = true;
  DPU_ASSERT(dpu_status(rank, &done, &fault));
  assert(done && !fault);
  printf("%s %u has %u DPUs\n", (char*)name, index, rank.count);
  return DPU_OK;
}

static void move_blocks(void) {
  const char* heap = DPU_MRAM_HEAP_POINTER_NAME;
  const uint32_t cells = NR_TASKLETS * set.count, bytes = 8 * NR_TASKLETS;
  uint64_t *table = malloc(8 * cells), *copy = calloc(cells, 8);
  for (uint32_t cell = 0; cell < cells; ++cell) {
    table[cell] = 1000 + cell;
  }
  get_block_t out = {get_cell, table, 0}, back = {get_cell, copy, 0};
  DPU_ASSERT(dpu_push_sg_xfer(set, DPU_XFER_TO_DPU, heap, 0, bytes, &out, DPU_SG_XFER_DEFAULT));
  give(set, kMix, 50);
  DPU_ASSERT(dpu_launch(set, DPU_ASYNCHRONOUS));
  DPU_ASSERT(dpu_callback(set, report_rank, "rank", DPU_CALLBACK_ASYNC));
  DPU_ASSERT(dpu_callback(set, report_rank, "rank", DPU_CALLBACK_SINGLE_CALL));
  DPU_FOREACH(set, dpu, each) {
    uint32_t last = 0;
    DPU_ASSERT(dpu_copy_from(dpu, "results", 4 * (NR_TASKLETS - 1), &last, sizeof last));
    assert(last == mix(table[cells - set.count + each], 50));
  }

  show(dpu_push_sg_xfer(set, DPU_XFER_FROM_DPU, heap, 0, bytes + 8, &back, DPU_SG_XFER_DEFAULT));
  assert(copy[0] == 0);
  DPU_ASSERT(dpu_push_sg_xfer(set, DPU_XFER_FROM_DPU, heap, 0, bytes + 8, &back,
                              DPU_SG_XFER_DISABLE_LENGTH_CHECK));
  assert(memcmp(table, copy, 8 * cells) == 0);

  uint32_t hertz = 0;
  DPU_ASSERT(dpu_copy_from(dpu, "CLOCKS_PER_SEC", 0, &hertz, sizeof hertz));
  printf("%u Hz\n", hertz);
}

static void make_mistakes(void) {
  static uint64_t buffer[64];
  const char* heap = DPU_MRAM_HEAP_POINTER_NAME;
  struct dpu_set_t other;
  show(dpu_alloc(1000, NULL, &other));
  show(dpu_copy_to(set, "results", 4, buffer, 64));
  show(dpu_copy_to(set, heap, 8, buffer, 64 << 20));
  show(dpu_copy_to(set, heap, 0, buffer, 12));
  show(dpu_copy_to(set, "absent", 0, buffer, 8));
  show(dpu_copy_to(set, heap, 0, (void*)0x0D000000, 8));
  show(dpu_copy_from(set, "results", 0, buffer, 8));
  show(dpu_load(set, "absent.elf", NULL));
  show(dpu_load(set, "not_a_kernel", NULL));
  DPU_ASSERT(dpu_alloc(1, NULL, &other));
  show(dpu_launch(other, DPU_SYNCHRONOUS));
  DPU_ASSERT(dpu_free(other));
  show(dpu_free(other));
}

int main(int argc, char** argv) {
  assert(argc == 3);
  DPU_ASSERT(dpu_alloc(atoi(argv[2]), NULL, &set));
  DPU_ASSERT(dpu_load(set, "kernel.elf", NULL));
  if (strcmp(argv[1], "mix") == 0) {
    mix_everywhere();
  } else if (strcmp(argv[1], "blocks") == 0) {
    move_blocks();
  } else if (strcmp(argv[1], "mistakes") == 0) {
    make_mistakes();
  } else if (strcmp(argv[1], "divide") == 0) {
    DPU_FOREACH(set, dpu, each) {
      give(dpu, each < 2 ? kIdle : kDivide, 0);
    }
    DPU_ASSERT(dpu_launch(set, DPU_SYNCHRONOUS));
  } else {
    give(set, strcmp(argv[1], "spin") == 0 ? kSpin : kMisalign, 0);
    DPU_ASSERT(dpu_launch(set, DPU_SYNCHRONOUS));
  }
  DPU_ASSERT(dpu_free(set));
  return 0;
}
