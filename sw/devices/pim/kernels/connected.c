// A bank's rows of a connected layer: int8 weights times int8 inputs, summed in 32 bits.
#include "sw/devices/pim/kernels/connected.h"

#include "sw/devices/pim/kernels/common.h"

_Static_assert(NR_TASKLETS == PIM_CONNECTED_TASKLETS, "the back end plans for this many");

enum { kTile = PIM_CONNECTED_TILE, kChunk = 512 };

typedef struct {
  __dma_aligned int8_t weights[kTile][kChunk];
  __dma_aligned int8_t inputs[kTile][kChunk];
} Chunks;

static Chunks all_chunks[NR_TASKLETS];

static void add_products(const Chunks* chunks, uint32_t length, int32_t sums[restrict][kTile]) {
  for (uint32_t start = 0; start < length; start += PIM_DMA_ALIGNMENT) {
#pragma unroll
    for (uint32_t step = 0; step < PIM_DMA_ALIGNMENT; ++step) {
      for (int row = 0; row < kTile; ++row) {
        for (int sample = 0; sample < kTile; ++sample) {
          sums[row][sample] +=
              chunks->weights[row][start + step] * chunks->inputs[sample][start + step];
        }
      }
      // Left alone, the compiler loads all eight steps first, and runs out of registers.
      __asm__ volatile("" : "+r"(chunks));
    }
  }
}

static void compute_tile(const struct PimProduct* product, uint32_t part, uint32_t row,
                         uint32_t sample) {
  Chunks* chunks = &all_chunks[me()];
  const uint32_t weights = product->weights + row * product->stride;
  const uint32_t inputs = sizeof *product + sample * product->stride;
  const uint32_t start = part * product->part;
  const uint32_t end = smaller(start + product->part, product->stride);

  __dma_aligned int32_t sums[kTile][kTile] = {0};
  for (uint32_t at = start; at < end; at += kChunk) {
    const uint32_t length = smaller(end - at, kChunk);
    for (uint32_t line = 0; line < kTile; ++line) {
      mram_read(heap_at(weights + line * product->stride + at), chunks->weights[line], length);
      mram_read(heap_at(inputs + line * product->stride + at), chunks->inputs[line], length);
    }
    add_products(chunks, length, sums);
  }
  for (uint32_t line = 0; line < kTile; ++line) {
    const uint32_t index = (part * product->rows + row + line) * product->samples + sample;
    mram_write(sums[line], heap_at(product->sums + index * sizeof(int32_t)), sizeof sums[line]);
  }
}

int main(void) {
  __dma_aligned struct PimProduct product;
  mram_read(heap_at(0), &product, sizeof product);
  const uint32_t across = product.samples / kTile;
  const uint32_t down = product.rows / kTile;
  const uint32_t parts = (product.stride - 1) / product.part + 1;
  for (uint32_t tile = me(); tile < parts * down * across; tile += NR_TASKLETS) {
    const uint32_t line = tile / across;
    compute_tile(&product, line / down, line % down * kTile, tile % across * kTile);
  }
  return 0;
}
