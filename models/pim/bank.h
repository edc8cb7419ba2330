// One PIM bank: an UPMEM-style DPU. Plain C++ with no shared state, so banks can run on any thread.
//
//   Tasklets  up to 24, which share a revolver pipeline (pipeline.h)
//   IRAM      the kernel, RV32 priced as DPU code (fusion.h, costs.h)
//   WRAM      64 KiB, one slot for each access
//   MRAM      64 MiB behind one DMA engine, which serves tasklets in turn
//   Locks     256; a tasklet that waits for one spins, and so slows the others
//   Log       what the kernel printed since it was started
//
// A tasklet executes ahead of the clock up to its next DMA, lock or other service, which then takes
// effect in the order of the clock. Only a kernel that races on WRAM can tell: it may see a store
// up to kQuantum slots early.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/pim/memories.h"
#include "models/pim/pipeline.h"
#include "models/pim/program.h"
#include "models/pim/tasklet.h"
#include "sw/devices/pim/registers.h"

namespace edgevp::pim {

class Bank {
 public:
  /// Times are in cycles of `clock`.
  struct Config {
    double clock = 350e6;
    uint32_t pipeline_depth = 11;  ///< From one instruction of a tasklet to its next.
    uint32_t dma_read_setup = 77;
    uint32_t dma_write_setup = 61;
    uint32_t dma_bytes_per_cycle = 2;
    bool strict_dma = false;  ///< A misaligned or empty DMA is a fault, and not only a warning.
    /// How much of a set-up is the request's way to the engine, and so overlaps other transfers.
    uint32_t dma_overlap = 36;
    double mram_stall_share = 0.052;  ///< Of the engine's time, that which refresh and rows take.
  };

  /// Something that went wrong in a kernel.
  struct Incident {
    abi::pim::Fault fault;
    uint32_t tasklet;
    uint32_t address;   ///< Of the instruction.
    std::string place;  ///< "in mem_alloc, called from main"
    std::string cause;
  };

  /// Since start().
  struct Counters {
    uint64_t cycles = 0;
    uint64_t slots = 0;         ///< DPU instructions, spinning included.
    uint64_t instructions = 0;  ///< RV32 instructions interpreted.
    uint64_t mram_bytes_read = 0;
    uint64_t mram_bytes_written = 0;
  };

  explicit Bank(const Config& config) : config_(config), pipeline_(config.pipeline_depth) {}

  /// Resets WRAM to the program's initial data. MRAM keeps whatever the program does not set.
  void load(std::shared_ptr<const Program> program);
  bool is_loaded() const { return program_ != nullptr; }

  /// The host's access, between runs, to a range that Wram::holds or Mram::holds.
  void write(uint32_t address, std::span<const uint8_t> from);
  void read(uint32_t address, std::span<uint8_t> to) const;

  /// Boots tasklet 0 of the loaded program at cycle 0. Memory is as the last run left it.
  void start();
  /// Runs to the end, or to about `cycle`. How a run is cut into calls changes nothing.
  void run_until(uint64_t cycle);
  bool is_running() const { return alive_ != 0 && !fault_; }

  Counters counters() const;
  const std::optional<Incident>& fault() const { return fault_; }
  /// The first misaligned DMA of each instruction that made one.
  const std::vector<Incident>& warnings() const { return warnings_; }
  const std::string& log() const { return log_; }

 private:
  static constexpr uint32_t kQuantum = 256;

  enum class State : uint8_t { off, issuing, resuming, spinning, sleeping };
  enum class Direction : uint8_t { read, write };

  void attend(Tasklet& tasklet);
  void proceed(Tasklet& tasklet, uint32_t extra_slots = 0);
  void serve(Tasklet& tasklet, const Instruction& instruction);
  void boot(uint32_t id);
  void wake(uint32_t id);
  void acquire(Tasklet& tasklet, uint8_t lock);
  void release(const Tasklet& holder, uint8_t lock);
  void print(Tasklet& tasklet, uint32_t format, uint32_t arguments, uint32_t wide);
  uint64_t counted() const;
  void use_counter(Tasklet& tasklet, bool configure);

  void copy(Tasklet& tasklet, Direction direction, uint32_t wram, uint32_t mram, uint32_t bytes);
  void access_mram(Tasklet& tasklet, const Instruction& instruction);
  uint32_t dma_lead() const;
  uint32_t account_dma(Direction direction, uint32_t bytes);
  void await_dma(Tasklet& tasklet, uint32_t cycles);

  std::string place_of(const Tasklet& tasklet) const;
  Incident incident(const Tasklet& tasklet, abi::pim::Fault fault, std::string cause) const;
  void fail(const Tasklet& tasklet, abi::pim::Fault fault, std::string cause);
  void fail_instruction(const Tasklet& tasklet, const Instruction& instruction);
  void fail_on_request(const Tasklet& tasklet, uint32_t code, uint32_t first, uint32_t second);
  void fail_deadlocked();

  Config config_;
  std::shared_ptr<const Program> program_;
  Wram wram_;
  Mram mram_;

  Pipeline pipeline_;
  std::array<Tasklet, PIM_MAX_TASKLETS> tasklets_;
  std::array<State, PIM_MAX_TASKLETS> states_{};
  uint32_t alive_ = 0;
  std::bitset<PIM_LOCKS> locks_;
  std::array<uint32_t, PIM_LOCKS> spinners_{};  ///< For each lock, a bit for each tasklet.

  uint32_t counter_mode_ = PIM_COUNT_CYCLES;
  uint64_t counter_offset_ = 0;

  Counters counters_;
  std::optional<Incident> fault_;
  std::vector<Incident> warnings_;
  std::string log_;
};

}  // namespace edgevp::pim
