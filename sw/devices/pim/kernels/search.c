// Scores each window of a bank's slice against the query (sw/devices/pim/kernels/match.h). Any
// lengths will do.
#include "sw/devices/pim/kernels/common.h"
#include "sw/devices/pim/kernels/match.h"

__host struct SearchArguments DPU_INPUT_ARGUMENTS;
__host struct SearchResult DPU_RESULTS[NR_TASKLETS];
__host uint32_t MATCH_TASKLETS = NR_TASKLETS;

enum {
  kGroup = 4,    ///< Windows whose sums stay in registers together.
  kBlock = 32,   ///< Windows that share one pass over the query.
  kChunk = 128,  ///< Samples of the query in WRAM.
  kSlack = 2,    ///< A DMA starts and ends on an even word.
  kUnit = 1 << SEARCH_SCORE_BITS,
};

typedef struct {
  __dma_aligned uint32_t query[kChunk];
  __dma_aligned uint32_t series[kChunk + kBlock + kSlack];
  __dma_aligned uint32_t means[kBlock + kSlack];
  __dma_aligned uint32_t deviations[kBlock + kSlack];
  __dma_aligned int32_t scores[kBlock];
  uint64_t dots[kBlock];
} Buffers;

static Buffers all_buffers[NR_TASKLETS];

static uint32_t even_above(uint32_t count) {
  return (count + 1) & ~1U;
}

/// Returns where in `buffer` the heap's word `first` has arrived.
static const uint32_t* read_words(uint32_t first, uint32_t count, uint32_t* buffer) {
  const uint32_t skew = first % 2;
  mram_read(heap_at((first - skew) * sizeof *buffer), buffer,
            even_above(skew + count) * sizeof *buffer);
  return buffer + skew;
}

/// A product of two samples fits 32 bits, which a DPU multiplies far faster than 64.
static void add_products(const uint32_t* query, uint32_t length, const uint32_t* series,
                         uint64_t* restrict dots) {
#pragma unroll 4
  for (uint32_t at = 0; at < length; ++at) {
    for (int window = 0; window < kGroup; ++window) {
      dots[window] += query[at] * series[at + window];
    }
  }
}

/// The window's length times the product of two statistics, as a whole number.
static int64_t times_length(uint32_t a, uint32_t b) {
  const uint64_t product = (uint64_t)a * b >> SEARCH_STATISTIC_BITS;
  return (int64_t)(product * DPU_INPUT_ARGUMENTS.query_length >> SEARCH_STATISTIC_BITS);
}

static int32_t score(uint64_t dot, uint32_t mean, uint32_t deviation) {
  const uint32_t query_deviation = DPU_INPUT_ARGUMENTS.query_std;
  const int64_t norms = times_length(deviation, query_deviation);
  if (norms == 0) {
    // A flat window normalises to zeros, which are as far from any shape as a correlation of 1/2.
    return deviation == 0 && query_deviation == 0 ? 0 : kUnit / 2;
  }
  const int64_t covariance = (int64_t)dot - times_length(mean, DPU_INPUT_ARGUMENTS.query_mean);
  const int64_t correlation = covariance * kUnit / norms;
  return correlation > kUnit ? 0 : correlation < -kUnit ? 2 * kUnit : kUnit - (int32_t)correlation;
}

static void score_block(uint32_t first, uint32_t count, Buffers* buffers) {
  const uint32_t length = DPU_INPUT_ARGUMENTS.query_length;
  const uint32_t array = DPU_INPUT_ARGUMENTS.slice_per_dpu + length;
  for (uint32_t window = 0; window < kBlock; ++window) {
    buffers->dots[window] = 0;
  }
  for (uint32_t at = 0; at < length; at += kChunk) {
    const uint32_t chunk = smaller(length - at, kChunk);
    const uint32_t* query = read_words(at, chunk, buffers->query);
    const uint32_t* series = read_words(length + first + at, chunk + count - 1, buffers->series);
    for (uint32_t window = 0; window < count; window += kGroup) {
      add_products(query, chunk, series + window, buffers->dots + window);
    }
  }

  const uint32_t* means = read_words(length + array + first, count, buffers->means);
  const uint32_t* deviations = read_words(length + 2 * array + first, count, buffers->deviations);
  for (uint32_t window = 0; window < count; ++window) {
    buffers->scores[window] = score(buffers->dots[window], means[window], deviations[window]);
  }
  mram_write(buffers->scores, heap_at((even_above(length + 3 * array) + first) * sizeof(int32_t)),
             even_above(count) * sizeof(int32_t));
}

int main(void) {
  const struct SearchArguments* arguments = &DPU_INPUT_ARGUMENTS;
  struct SearchResult* result = &DPU_RESULTS[me()];
  *result = (struct SearchResult){.min_value = INT32_MAX, .max_value = INT32_MIN};
  if (me() >= MATCH_TASKLETS || arguments->ts_length < arguments->query_length) {
    return 0;
  }

  const uint32_t windows =
      smaller(arguments->ts_length - arguments->query_length + 1, arguments->slice_per_dpu);
  const uint32_t share =
      (windows + kGroup * MATCH_TASKLETS - 1) / (kGroup * MATCH_TASKLETS) * kGroup;
  const uint32_t end = smaller((me() + 1) * share, windows);
  Buffers* buffers = &all_buffers[me()];
  for (uint32_t first = me() * share; first < end; first += kBlock) {
    const uint32_t count = smaller(end - first, kBlock);
    score_block(first, count, buffers);
    for (uint32_t window = 0; window < count; ++window) {
      const int32_t value = buffers->scores[window];
      if (value < result->min_value) {
        result->min_value = value;
        result->min_index = first + window;
      }
      if (value > result->max_value) {
        result->max_value = value;
        result->max_index = first + window;
      }
    }
  }
  return 0;
}
