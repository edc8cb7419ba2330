#include "models/pim/pipeline.h"

#include <algorithm>
#include <bit>

namespace edgevp::pim {

void Pipeline::issue(uint32_t tasklet, uint32_t slots) {
  issuing_ |= 1U << tasklet;
  scheduled_ |= 1U << tasklet;
  due_[tasklet] = (round_ + slots) << kTaskletBits | tasklet;
}

void Pipeline::transfer(uint32_t tasklet, uint32_t cycles) {
  dma_free_cycle_ = std::max(dma_free_cycle_, cycle_ + dma_lead_) + cycles;
  transfers_[transfers_started_++ % transfers_.size()] = {tasklet, dma_free_cycle_};
}

std::optional<uint32_t> Pipeline::advance() {
  Due next = kNever;
  for (uint32_t left = scheduled_; left != 0; left &= left - 1) {
    next = std::min(next, due_[std::countr_zero(left)]);
  }

  if (transfers_ended_ != transfers_started_) {
    const Transfer& oldest = transfers_[transfers_ended_ % transfers_.size()];
    const uint64_t wait = oldest.end_cycle - std::min(oldest.end_cycle, cycle_);
    if (next == kNever || wait <= ((next >> kTaskletBits) - round_) * round_cycles()) {
      if (issuing_ == 0) {
        cycle_ += wait;
      } else {
        pass_rounds((wait + round_cycles() - 1) / round_cycles());
      }
      ++transfers_ended_;
      return oldest.tasklet;
    }
  }
  if (next == kNever) {
    return std::nullopt;
  }

  pass_rounds((next >> kTaskletBits) - round_);
  const uint32_t tasklet = next % (1U << kTaskletBits);
  issuing_ &= ~(1U << tasklet);
  scheduled_ &= ~(1U << tasklet);
  return tasklet;
}

void Pipeline::pass_rounds(uint64_t rounds) {
  round_ += rounds;
  cycle_ += rounds * round_cycles();
  slots_issued_ += rounds * std::popcount(issuing_);
}

uint64_t Pipeline::round_cycles() const {
  return std::max<uint32_t>(std::popcount(issuing_), depth_);
}

}  // namespace edgevp::pim
