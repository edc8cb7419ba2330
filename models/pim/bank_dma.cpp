// A kernel's ways into MRAM. The engine serves requests in the order they are made, so each moves
// its data at once, and the tasklet then waits for the time that it would have taken.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/pim/bank.h"

namespace edgevp::pim {

using abi::pim::Fault;

void Bank::copy(Tasklet& tasklet, Direction direction, uint32_t wram, uint32_t mram,
                uint32_t bytes) {
  const auto describe = [&](std::string_view problem) {
    return direction == Direction::read
               ? fmt::format("DMA read of {} bytes from MRAM {:#x} to WRAM {:#x} {}", bytes, mram,
                             wram, problem)
               : fmt::format("DMA write of {} bytes from WRAM {:#x} to MRAM {:#x} {}", bytes, wram,
                             mram, problem);
  };
  const auto warn_once = [&](std::string_view problem) {
    if (std::ranges::count(warnings_, address_of(tasklet.pc), &Incident::address) == 0) {
      warnings_.push_back(incident(tasklet, Fault::dma, describe(problem)));
    }
  };
  if (bytes == 0 && !config_.strict_dma) {
    // Kernels that filter their input write out a block even when nothing is left of it.
    warn_once("is empty, which a DPU does not allow: here it moves nothing");
    return await_dma(tasklet, account_dma(direction, 0));
  }
  if (bytes == 0 || bytes > PIM_DMA_MAX_BYTES || bytes % PIM_DMA_ALIGNMENT != 0) {
    return fail(
        tasklet, Fault::dma,
        describe(fmt::format("has a bad length: it must be a multiple of {0} from {0} to {1}",
                             PIM_DMA_ALIGNMENT, PIM_DMA_MAX_BYTES)));
  }
  const uint32_t aligned_wram = wram - wram % PIM_DMA_ALIGNMENT;
  const uint32_t aligned_mram = mram - mram % PIM_DMA_ALIGNMENT;
  if (!Mram::holds(aligned_mram, bytes)) {
    return fail(tasklet, Fault::dma,
                describe(fmt::format("is out of range: MRAM ends at {:#x}", PIM_MRAM_BYTES)));
  }
  if (!Wram::holds(aligned_wram, bytes)) {
    return fail(tasklet, Fault::dma,
                describe(fmt::format("is out of range: WRAM is {:#x} to {:#x}", PIM_WRAM_BASE,
                                     PIM_WRAM_BASE + PIM_WRAM_BYTES)));
  }
  if (aligned_wram != wram || aligned_mram != mram) {
    if (config_.strict_dma) {
      return fail(tasklet, Fault::dma,
                  describe(fmt::format("is misaligned: addresses must be multiples of {}",
                                       PIM_DMA_ALIGNMENT)));
    }
    warn_once(
        fmt::format("is misaligned: as on a DPU, the address is rounded down to a multiple of {}",
                    PIM_DMA_ALIGNMENT));
  }

  if (direction == Direction::read) {
    mram_.read(aligned_mram, wram_.at(aligned_wram, bytes));
  } else {
    mram_.write(aligned_mram, wram_.at(aligned_wram, bytes));
  }
  await_dma(tasklet, account_dma(direction, bytes));
}

/// A load or store through an MRAM pointer, for which a DPU's compiler emits the smallest DMA. A
/// store has to read the bytes around it first.
void Bank::access_mram(Tasklet& tasklet, const Instruction& instruction) {
  const uint32_t address = tasklet.x[instruction.rs1] + instruction.immediate;
  const uint32_t bytes = instruction.access_bytes();
  if (address % bytes != 0 || !Mram::holds(address, bytes)) {
    return fail(
        tasklet, Fault::memory,
        fmt::format("{} of {} bytes at {:#x} is {}", instruction.is_store() ? "store" : "load",
                    bytes, address, address % bytes != 0 ? "misaligned" : "outside WRAM and MRAM"));
  }

  uint32_t value = instruction.is_store() ? tasklet.x[instruction.rs2] : 0;
  const std::span view(reinterpret_cast<uint8_t*>(&value), bytes);
  if (instruction.is_store()) {
    mram_.write(address, view);
  } else {
    mram_.read(address, view);
    tasklet.x[instruction.rd] = instruction.op == Op::lb   ? uint32_t(int8_t(value))
                                : instruction.op == Op::lh ? uint32_t(int16_t(value))
                                                           : value;
  }

  const bool is_second_half = instruction.slots == 0;
  if (is_second_half) {
    return proceed(tasklet);
  }
  uint32_t cycles = account_dma(Direction::read, PIM_DMA_ALIGNMENT);
  if (instruction.is_store()) {
    cycles += account_dma(Direction::write, PIM_DMA_ALIGNMENT);
  }
  await_dma(tasklet, cycles);
}

uint32_t Bank::dma_lead() const {
  return std::min({config_.dma_overlap, config_.dma_read_setup, config_.dma_write_setup});
}

/// Counts the bytes, and returns the cycles for which they occupy the engine.
uint32_t Bank::account_dma(Direction direction, uint32_t bytes) {
  const bool reads = direction == Direction::read;
  (reads ? counters_.mram_bytes_read : counters_.mram_bytes_written) += bytes;
  const uint32_t busy = (reads ? config_.dma_read_setup : config_.dma_write_setup) - dma_lead() +
                        bytes / config_.dma_bytes_per_cycle;
  return uint32_t(std::lround(busy / (1 - config_.mram_stall_share)));
}

void Bank::await_dma(Tasklet& tasklet, uint32_t cycles) {
  states_[tasklet.id] = State::resuming;
  pipeline_.transfer(tasklet.id, cycles);
}

}  // namespace edgevp::pim
