// What the firmware of `edgevp match` asks of its kernels. In C, because they are.
#pragma once

#include <stdint.h>

// Both kernels start every tasklet, and use as many as their variable MATCH_TASKLETS says.

// The search for a query has the interface of PrIM's time-series kernel. With m = query_length and
// S = slice_per_dpu, the MRAM heap holds int32 arrays: the query (m), the series (S + m), and each
// window's mean (S + m) and standard deviation (S + m).

/// DPU_INPUT_ARGUMENTS.
struct SearchArguments {
  uint32_t ts_length;  ///< Samples in this bank that are not padding.
  uint32_t query_length;
  int32_t query_mean;
  int32_t query_std;
  uint32_t slice_per_dpu;
  int32_t exclusion_zone;  ///< Always 0.
  uint32_t kernel;         ///< Always 0.
};

/// DPU_RESULTS has one for each tasklet: its lowest and its highest score.
struct SearchResult {
  int32_t min_value;  ///< INT32_MAX if it had no window.
  uint32_t min_index;
  int32_t max_value;
  uint32_t max_index;
};

// Our kernel adds three rules. Samples run from 0 to SEARCH_MAX_SAMPLE. Means and deviations have
// SEARCH_STATISTIC_BITS after the point. And each window's score, which is one minus its
// correlation with the query, follows the four arrays, from the next multiple of 8 bytes.
#define SEARCH_MAX_SAMPLE 65535
#define SEARCH_STATISTIC_BITS 15
#define SEARCH_SCORE_BITS 16

/// PROFILE_ARGUMENTS. The offsets are those of arrays in the MRAM heap, which starts with the whole
/// series as doubles. Diagonal k pairs each window i with window i + k.
struct ProfileArguments {
  uint32_t window_length;
  uint32_t window_count;
  uint32_t first_diagonal;
  uint32_t diagonal_step;
  uint32_t windows;     ///< The offset of a ProfileWindow for each.
  uint32_t neighbours;  ///< The offset of a ProfileNeighbour for each, zero at the start.
};

#define PROFILE_FLAT_LEVEL (-10000)

/// A window's norm is that of its samples less their mean. From the pair before it on its diagonal,
/// the sum of products of a pair (a, b) grows by a.change * b.excess + b.change * a.excess.
struct ProfileWindow {
  double change;  ///< Half of the sample that came in less the one that left.
  double excess;  ///< Those two samples, each less the mean of its window, added.
  double centre;  ///< The mean less the first sample.
  double inverse_norm;
  int32_t level;       ///< The norm's binary exponent, or PROFILE_FLAT_LEVEL.
  int32_t step_level;  ///< The higher of that and the previous window's.
};

/// The best neighbour that a bank has seen.
struct ProfileNeighbour {
  uint32_t likeness;  ///< (correlation + 2) * 2^30; zero if there is none.
  uint32_t index;
};

static inline int is_nearer(struct ProfileNeighbour a, struct ProfileNeighbour b) {
  return a.likeness > b.likeness || (a.likeness == b.likeness && a.index < b.index);
}
