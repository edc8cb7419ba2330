#pragma once

#include <cstdint>
#include <vector>

#include "sw/abi/job.h"

namespace edgevp::soc {

/// What the training firmware starts from, and what it leaves at a checkpoint: see sw/abi/job.h.
struct TrainingState {
  abi::job::Start start = abi::job::Start::draw_weights;
  abi::job::Progress progress;
  std::vector<float> parameters;  ///< Empty if they are to be drawn.
  std::vector<float> momentum;    ///< Empty means zero.
  std::vector<std::uint8_t> sealed;
  std::uint64_t images_seen = 0;  ///< What the file of --weights says.
};

}  // namespace edgevp::soc
