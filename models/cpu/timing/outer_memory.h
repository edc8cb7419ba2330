#pragma once

#include <cstdint>
#include <memory>

#include "models/cpu/timing/buffers.h"
#include "models/cpu/timing/bus_port.h"
#include "models/cpu/timing/cache.h"
#include "models/cpu/timing/counters.h"

namespace edgevp::timing {

/// The L2 cache and the core's side of the bus.
///
/// L2 is exclusive of the L1 data cache: data enters it when L1 evicts it, and leaves when L1 takes
/// it back. Instructions and descriptors enter it when they are fetched. Writes are posted: the
/// writer waits only for a free buffer. Cores share L2, and each has its own path to it.
class OuterMemory {
 public:
  OuterMemory(const Config& config, BusPort& bus, Counters& counters);

  /// Uses the L2 of `other` in place of its own.
  void share_l2(OuterMemory& other) { l2_ = other.l2_; }

  /// The instruction that later transfers are attributed to.
  void set_pc(std::uint64_t pc) { pc_ = pc; }
  std::uint64_t pc() const { return pc_; }

  /// Hands a line over to the L1 data cache.
  Line take(LineId id, Cycles start);

  /// When another core's L1, which is searched along with L2, has answered.
  Cycles ask_other_cores(Cycles start);

  /// Reads a line and leaves it in L2; returns when it arrives.
  Cycles read_shared(LineId id, Cycles start, AccessKind kind);

  /// Accepts a line from L1, replacing any copy. Returns when the sender may go on.
  Cycles put(LineId id, const Line& line, Cycles start);

  /// Sends a line to memory if it is dirty, which it then no longer is. Returns as `put` does.
  Cycles write_back(LineId id, Line& line, Cycles start);

  Cycles read_uncached(std::uint64_t address, std::uint64_t bytes, bool secure, Cycles start,
                       AccessKind kind);
  Cycles write_uncached(std::uint64_t address, std::uint64_t bytes, bool secure, Cycles start,
                        AccessKind kind);

  /// When every posted write has been answered.
  Cycles writes_done() const { return writes_.all_free(); }

  Cache& l2() { return *l2_; }

 private:
  Cycles claim_path(Cycles start);
  Cycles insert(LineId id, const Line& line, Cycles start);

  std::shared_ptr<Cache> l2_;
  Buffers writes_;
  Cycles latency_;
  Cycles line_cycles_;
  Cycles path_free_ = 0;
  std::uint64_t pc_ = 0;
  BusPort& bus_;
  Counters& counters_;
};

}  // namespace edgevp::timing
