// Finds each window's best neighbour on this bank's diagonals of the distance matrix
// (sw/devices/pim/kernels/match.h). Along a diagonal, each sum of products follows from the one
// before.
#include <mutex.h>

#include "sw/devices/pim/kernels/common.h"
#include "sw/devices/pim/kernels/match.h"

__host struct ProfileArguments PROFILE_ARGUMENTS;
__host uint32_t MATCH_TASKLETS = NR_TASKLETS;

enum {
  kTile = 12,
  /// A sum is worked out afresh when its terms were 2^kMaxFall times as large as they are now.
  kMaxFall = 8,
  /// And after so many steps, plus as many windows' lengths, lest rounding errors add up.
  kMaxSteps = 1024,
  kMaxLengths = 16,
};

/// A tile of one side of a diagonal.
typedef struct {
  __dma_aligned struct ProfileWindow windows[kTile];
  __dma_aligned struct ProfileNeighbour neighbours[kTile];
  __dma_aligned double samples[kTile];
} Side;

/// The running sum of products of a pair's centred samples.
typedef struct {
  double sum;
  int32_t level;        ///< Of its largest term so far.
  uint32_t steps_left;  ///< Zero if it must be worked out afresh.
} Covariance;

static Side all_sides[NR_TASKLETS][2];
static uint32_t diagonals_taken;
MUTEX_INIT(diagonal_lock);
MUTEX_INIT(neighbour_lock);

static uint64_t bits_of(double value) {
  uint64_t bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// The addition leaves the correlation plus two in the low word, with 30 bits after the point.
static uint32_t likeness(double correlation) {
  return (uint32_t)bits_of(correlation + (0x1p22 + 2));
}

static __mram_ptr uint8_t* neighbour_of(uint32_t window) {
  return heap_at(PROFILE_ARGUMENTS.neighbours + window * sizeof(struct ProfileNeighbour));
}

static void read_tile(Side* side, uint32_t first, uint32_t count) {
  mram_read(heap_at(PROFILE_ARGUMENTS.windows + first * sizeof *side->windows), side->windows,
            count * sizeof *side->windows);
  mram_read(neighbour_of(first), side->neighbours, count * sizeof *side->neighbours);
}

/// Samples are measured from their window's first, so that a large offset costs no precision.
__noinline static double sum_products(uint32_t row, double row_centre, uint32_t column,
                                      double column_centre) {
  double* rows = all_sides[me()][0].samples;
  double* columns = all_sides[me()][1].samples;
  double row_first = 0;
  double column_first = 0;
  double sum = 0;
  for (uint32_t at = 0; at < PROFILE_ARGUMENTS.window_length; at += kTile) {
    const uint32_t count = smaller(PROFILE_ARGUMENTS.window_length - at, kTile);
    mram_read(heap_at((row + at) * sizeof(double)), rows, count * sizeof(double));
    mram_read(heap_at((column + at) * sizeof(double)), columns, count * sizeof(double));
    if (at == 0) {
      row_first = rows[0];
      column_first = columns[0];
    }
    for (uint32_t each = 0; each < count; ++each) {
      sum += (rows[each] - row_first - row_centre) * (columns[each] - column_first - column_centre);
    }
  }
  return sum;
}

/// Moves on to the pair (a, b), of which neither is flat.
static void advance(Covariance* covariance, const struct ProfileWindow* a, uint32_t row,
                    const struct ProfileWindow* b, uint32_t column) {
  const int32_t level = a->level + b->level;
  if (a->step_level + b->step_level > covariance->level) {
    covariance->level = a->step_level + b->step_level;
  }
  if (covariance->steps_left == 0 || covariance->level > level + kMaxFall) {
    *covariance = (Covariance){sum_products(row, a->centre, column, b->centre), level,
                               kMaxSteps + kMaxLengths * PROFILE_ARGUMENTS.window_length};
  } else {
    covariance->sum += a->change * b->excess + b->change * a->excess;
    --covariance->steps_left;
  }
}

/// Another tasklet may have found a better one since the tile was read.
__noinline static void record(uint32_t window, struct ProfileNeighbour found) {
  __dma_aligned struct ProfileNeighbour held;
  mutex_lock(neighbour_lock);
  mram_read(neighbour_of(window), &held, sizeof held);
  if (is_nearer(found, held)) {
    held = found;
    mram_write(&held, neighbour_of(window), sizeof held);
  }
  mutex_unlock(neighbour_lock);
}

static void walk(uint32_t diagonal) {
  Side* rows = &all_sides[me()][0];
  Side* columns = &all_sides[me()][1];
  const uint32_t pairs = PROFILE_ARGUMENTS.window_count - diagonal;
  Covariance covariance = {0};
  for (uint32_t first = 0; first < pairs; first += kTile) {
    const uint32_t count = smaller(pairs - first, kTile);
    read_tile(rows, first, count);
    read_tile(columns, first + diagonal, count);
    for (uint32_t each = 0; each < count; ++each) {
      const struct ProfileWindow* a = &rows->windows[each];
      const struct ProfileWindow* b = &columns->windows[each];
      const uint32_t row = first + each;
      const uint32_t column = row + diagonal;
      uint32_t value;
      if (a->level == PROFILE_FLAT_LEVEL || b->level == PROFILE_FLAT_LEVEL) {
        // A flat window normalises to zeros, which are as far from any shape as this correlation.
        value = a->level == b->level ? likeness(1) : likeness(0.5);
        covariance.sum = 0;
        covariance.level = 2 * PROFILE_FLAT_LEVEL;
      } else {
        advance(&covariance, a, row, b, column);
        const uint32_t needed =
            smaller(rows->neighbours[each].likeness, columns->neighbours[each].likeness);
        if ((int64_t)bits_of(covariance.sum) < 0 && needed > likeness(0)) {
          continue;
        }
        value = likeness(covariance.sum * a->inverse_norm * b->inverse_norm);
      }
      if (is_nearer((struct ProfileNeighbour){value, column}, rows->neighbours[each])) {
        record(row, (struct ProfileNeighbour){value, column});
      }
      if (is_nearer((struct ProfileNeighbour){value, row}, columns->neighbours[each])) {
        record(column, (struct ProfileNeighbour){value, row});
      }
    }
  }
}

/// The longest go first, so the tasklets end together.
static uint32_t take_diagonal(void) {
  mutex_lock(diagonal_lock);
  const uint32_t number = diagonals_taken++;
  mutex_unlock(diagonal_lock);
  return PROFILE_ARGUMENTS.first_diagonal + number * PROFILE_ARGUMENTS.diagonal_step;
}

int main(void) {
  if (me() >= MATCH_TASKLETS) {
    return 0;
  }
  for (uint32_t diagonal = take_diagonal(); diagonal < PROFILE_ARGUMENTS.window_count;
       diagonal = take_diagonal()) {
    walk(diagonal);
  }
  return 0;
}
