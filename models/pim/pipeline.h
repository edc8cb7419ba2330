// The timing of a bank: the revolver pipeline and the DMA engine's queue.
//
// The pipeline issues one instruction a cycle, and one from the same tasklet every `depth` cycles.
// So in a *round* of max(issuing tasklets, depth) cycles each issuing tasklet gets one slot. Time
// moves by whole rounds, straight to the next moment at which a tasklet needs attention.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sw/devices/pim/bank.h"

namespace edgevp::pim {

class Pipeline {
 public:
  /// A request takes `dma_lead` cycles to reach the DMA engine, which works on others meanwhile.
  explicit Pipeline(uint32_t depth, uint32_t dma_lead = 0) : depth_(depth), dma_lead_(dma_lead) {}

  /// The tasklet issues `slots` instructions, and then needs attention.
  void issue(uint32_t tasklet, uint32_t slots);
  /// The tasklet takes every slot that it is offered, until issue() is called for it.
  void spin(uint32_t tasklet) { issuing_ |= 1U << tasklet; }
  /// The tasklet waits for its turn at the DMA engine, which it keeps for `cycles`.
  void transfer(uint32_t tasklet, uint32_t cycles);

  /// Moves time to the next tasklet that needs attention, which stops issuing. None, if all that
  /// remain sleep or spin.
  std::optional<uint32_t> advance();

  uint64_t cycle() const { return cycle_; }
  uint64_t slots_issued() const { return slots_issued_; }

 private:
  /// A round and a tasklet in one number, so that the least is the next due.
  using Due = uint64_t;
  static constexpr Due kNever = UINT64_MAX;
  static constexpr uint32_t kTaskletBits = 5;

  struct Transfer {
    uint32_t tasklet;
    uint64_t end_cycle;
  };

  void pass_rounds(uint64_t rounds);
  uint64_t round_cycles() const;

  uint32_t depth_;
  uint32_t dma_lead_;
  uint64_t cycle_ = 0;
  uint64_t round_ = 0;
  uint64_t slots_issued_ = 0;
  uint32_t issuing_ = 0;    ///< A bit for each tasklet.
  uint32_t scheduled_ = 0;  ///< Those of them that have an entry in due_.
  std::array<Due, PIM_MAX_TASKLETS> due_{};

  std::array<Transfer, PIM_MAX_TASKLETS> transfers_{};  ///< A ring: a tasklet waits for only one.
  uint64_t transfers_started_ = 0;
  uint64_t transfers_ended_ = 0;
  uint64_t dma_free_cycle_ = 0;
};

}  // namespace edgevp::pim
