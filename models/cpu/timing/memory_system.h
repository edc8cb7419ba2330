#pragma once

#include <cstdint>
#include <vector>

#include "models/cpu/timing/data_cache.h"
#include "models/cpu/timing/tlb.h"

namespace edgevp::timing {

/// Everything between the pipeline and the bus: the TLBs, both L1 caches and L2. It gives each
/// access the path that its memory type calls for, and counts the cycles for which it holds the
/// pipeline up. Each call returns when the pipeline may go on.
class MemorySystem {
 public:
  using Arrival = DataCache::Arrival;

  MemorySystem(const Config& config, BusPort& bus, Counters& counters);

  /// Puts the two in one cluster: they share L2, snoop each other and hear broadcast maintenance.
  void join(MemorySystem& earlier);

  /// Fetches the line of the instruction `offset` bytes into the block.
  Cycles fetch(const cpu::Block& block, std::uint64_t offset, Cycles now) {
    const LineId id(block.physical + offset, block.mapping->secure);
    return id == fetched_ ? now : fetch_line(block, offset, now);
  }

  /// A load also moves `arrival` to when its data is there, if that is later.
  Cycles access(const cpu::Block& block, const cpu::Access& access, Cycles now, Arrival& arrival);

  /// Waits until every earlier access is complete.
  Cycles drain(Cycles now);

  DataCache& data_cache() { return data_; }

 private:
  Cycles fetch_line(const cpu::Block& block, std::uint64_t offset, Cycles now);
  Cycles translate(MicroTlb& micro, std::uint64_t address, const cpu::Mapping& mapping, bool secure,
                   Cycles now);
  Cycles walk(const cpu::Mapping& mapping, bool secure, Cycles now);
  Cycles access_other(const cpu::Block& block, const cpu::Access& access, Cycles now);
  template <bool kIsStore>
  Cycles access_cached(const cpu::Access& access, Cycles now, Arrival& arrival);
  Cycles access_uncached(const cpu::Access& access, Cycles now, Arrival& arrival);
  Cycles flush_merged_writes(Cycles now);
  Cycles maintain(const cpu::Access& access, Cycles now);
  Cycles stall(Counter cause, Cycles from, Cycles until);

  OuterMemory outer_;
  DataCache data_;
  Cache l1i_;
  LineId fetched_;
  MicroTlb instruction_tlb_;
  MicroTlb data_tlb_;
  MainTlb main_tlb_;
  Transfer merged_writes_;  ///< Adjacent non-cacheable stores, which leave as one burst.
  std::vector<MemorySystem*> others_;
  Counters& counters_;
};

}  // namespace edgevp::timing
