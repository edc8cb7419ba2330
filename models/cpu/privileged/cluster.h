#pragma once

#include <cstdint>
#include <vector>

#include "models/cpu/architecture/exclusive_monitor.h"
#include "models/cpu/simulation/turns.h"

namespace edgevp::cpu {

class Processor;

/// What the cores share, and what one does to the others: events, and broken reservations.
class Cluster {
 public:
  Turns turns;

  Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  /// Returns the core's number.
  unsigned add(Processor& processor);
  const std::vector<Processor*>& processors() const { return processors_; }
  const ExclusiveMonitor& monitor() const { return monitor_; }

  /// SEV.
  void send_event(Processor& sender) const;
  /// Breaks other cores' reservations of what `writer` stores to, which is an event for them.
  void note_store(Processor& writer, std::uint64_t physical, std::uint64_t bytes) const;

 private:
  void watch_reservation(const State& state);

  std::vector<Processor*> processors_;
  ExclusiveMonitor monitor_;
};

}  // namespace edgevp::cpu
