// The engine's time model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "models/common/time.h"
#include "models/fp16/config.h"
#include "sw/devices/fp16/registers.h"

namespace edgevp::fp16 {

struct Usage;

/// The world outside the engine. Any call may throw a Fault.
class Port {
 public:
  virtual ~Port() = default;

  /// Makes one bus transaction that begins at `start`, which is not in the past. Returns its end.
  virtual Picoseconds transfer(uint64_t address, std::span<std::byte> data, bool is_write,
                               Picoseconds start) = 0;
  virtual void wait_until(Picoseconds time) = 0;

  /// A descriptor has been carried out, and ended now.
  virtual void completed(abi::fp16::Opcode /*opcode*/, const Usage& /*usage*/) {}
};

/// Equal pieces of memory: `planes` sets of `rows`. Everything is in bytes.
struct Region {
  uint64_t address = 0;
  uint64_t row_bytes = 0;
  uint64_t rows = 1;
  uint64_t row_pitch = 0;
  uint64_t planes = 1;
  uint64_t plane_pitch = 0;

  uint64_t bytes() const { return row_bytes * rows * planes; }

  /// Joins rows, and then planes, that follow one another without a gap. A row is a transaction.
  Region coalesced() const;
};

/// What some descriptors cost.
struct Usage {
  uint64_t descriptors = 0;
  uint64_t multiply_adds = 0;
  uint64_t overflows = 0;          ///< Finite values that were stored as infinite.
  uint64_t guarded_overflows = 0;  ///< Those of them that stopped their chain.
  uint64_t bytes_read = 0;
  uint64_t bytes_written = 0;
  Picoseconds busy = 0;
  Picoseconds converting = 0;    ///< The part of `busy` in descriptors that multiply nothing.
  Picoseconds computing = 0;     ///< The array or the converter was at work.
  Picoseconds transferring = 0;  ///< The busier of the read and write channels was.

  Usage& operator+=(const Usage& other);
  bool memory_bound() const { return transferring > computing; }

  /// The share of the multipliers' cycles, while the engine was busy, that did useful work.
  double utilization(const Config& config) const;
};

/// Times one descriptor as steps through three stages: load, compute and store.
///
/// A step is begin_step(), any reads, compute(), and any writes. With double buffering, a step
/// loads while the one before computes, and computes while the last result is stored; without it,
/// nothing overlaps. The transactions of a stage are issued back to back, so it pays the bus
/// latency once.
class Pipeline {
 public:
  Pipeline(const Config& config, Port& port, Picoseconds start);

  void begin_step();
  void read(const Region& region, void* data);
  void compute(uint64_t cycles, uint64_t multiply_adds = 0);
  void write(const Region& region, void* data);

  /// A step of its own, for data that everything after it depends on.
  void read_and_wait(const Region& region, void* data);

  /// Waits until every stage is empty.
  void drain();

  Picoseconds end() const;
  Usage usage() const;

 private:
  struct Channel {
    Picoseconds next_issue;
    Picoseconds end;
    Picoseconds busy = 0;
    uint64_t bytes = 0;
  };

  void move(Region region, void* data, bool is_write, Picoseconds earliest);

  const Config& config_;
  Port& port_;
  Picoseconds start_;
  Channel reads_;
  Channel writes_;
  Picoseconds step_start_;
  Picoseconds computed_;       ///< When the latest step leaves the array.
  Picoseconds operands_free_;  ///< When the step before it did.
  Picoseconds results_free_;   ///< When the result before the latest has been stored.
  bool step_has_written_ = false;
  Picoseconds computing_ = 0;
  uint64_t multiply_adds_ = 0;
};

}  // namespace edgevp::fp16
