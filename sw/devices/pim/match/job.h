#pragma once

#include <cstdint>

#include "sw/abi/job.h"

/// The job that the host leaves at `job::kAddress` for the firmware of `edgevp match`.
namespace edgevp::abi::match {

inline constexpr uint32_t kMagic = 0x5443'4d45;  // "EMCT"
inline constexpr uint32_t kVersion = 1;

inline constexpr uint32_t kMinWindow = 2;
/// Longer windows would overflow the 64-bit arithmetic of the query's kernel.
inline constexpr uint32_t kMaxWindow = 1 << 16;
inline constexpr uint32_t kNoWindow = UINT32_MAX;

/// A window, by its first sample, and a z-normalised Euclidean distance.
struct Hit {
  double distance = 0;
  uint32_t index = kNoWindow;
};

struct Answer {
  Hit best;  ///< The query's nearest window, or the earlier window of the top motif.
  uint32_t banks = 0;
  uint32_t tasklets = 0;

  // With a query.
  uint32_t reranked = 0;              ///< Windows whose distance the core worked out.
  uint32_t kernel_index = kNoWindow;  ///< The window to which the kernel gave its lowest score.
  int32_t kernel_score = 0;

  // Without one.
  uint32_t neighbour = kNoWindow;  ///< The other window of the top motif.
  Hit discord;
};

struct Job {
  uint32_t magic = kMagic;
  uint32_t version = kVersion;
  uint32_t window = 0;
  uint32_t exclusion = 0;  ///< A neighbour starts more than this many samples away.
  uint32_t tasklets = 0;   ///< For our own kernels.

  job::Region series;  ///< Finite doubles, which the firmware may scale.
  job::Region query;   ///< `window` of them; empty asks for the matrix profile.
  job::Region kernel;  ///< A kernel's file, to run on the query in place of ours; or empty.

  job::Region shapes;   ///< Out: the query or the neighbour, then the best window, z-normalised.
  job::Region profile;  ///< Out: each window's nearest neighbour, as a `Hit`.
  job::Region heap;

  Answer answer;
};

}  // namespace edgevp::abi::match
