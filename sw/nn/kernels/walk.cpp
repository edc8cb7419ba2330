#include "sw/nn/kernels/walk.h"

namespace edgevp::nn {

Walker::Walker(const plan::Walk& walk, size_t lanes, bool uses_first, bool uses_second) {
  const auto floats = static_cast<ptrdiff_t>(lanes);
  start_ = {walk.first.start * floats, walk.second.start * floats, walk.output.start * floats,
            lanes};
  for (size_t loop = plan::kMaxRank; loop-- > 0;) {
    const Stop steps{walk.first.steps[loop] * floats, walk.second.steps[loop] * floats,
                     walk.output.steps[loop] * floats, walk.extents[loop]};
    const auto run = static_cast<ptrdiff_t>(start_.count);
    if (steps.output == run && (!uses_first || steps.first == run) &&
        (!uses_second || steps.second == run)) {
      start_.count *= steps.count;
    } else if (steps.count != 1) {
      loops_[loop_count_++] = steps;
    }
  }
}

}  // namespace edgevp::nn
