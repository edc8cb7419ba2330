#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

namespace edgevp::cpu {

struct Watchpoint {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  bool on_read = false;
  bool on_write = false;

  bool operator==(const Watchpoint&) const = default;
};

/// Stops the core between any two instructions. The core calls it from its own thread, so the whole
/// simulation stands still meanwhile, and neither values nor simulated time change. Addresses are
/// virtual, and match in every exception level and world, and on every core.
class Debugger {
 public:
  enum class Reason : std::uint8_t {
    requested,
    breakpoint,
    watchpoint,
    // The instruction at the PC is about to take an exception, unless the PC is changed.
    abort,
    undefined,
    failure,  ///< The run ends here.
  };

  struct Stop {
    Reason reason = Reason::requested;
    Watchpoint watchpoint;   ///< The one that the instruction at the PC is about to hit.
    std::string_view cause;  ///< Of an exception or a failure.
    unsigned core = 0;
  };

  virtual ~Debugger() = default;

  /// The core goes on when this returns.
  virtual void stopped(const Stop& stop) = 0;
  /// Called about once a quantum, which is the time to set `stop_requested`.
  virtual void poll() {}

  /// Stop before the next instruction. Set during a stop, it steps by one.
  bool stop_requested = false;
  std::set<std::uint64_t> breakpoints;
  std::vector<Watchpoint> watchpoints;
  /// The one core that `stop_requested` is meant for; otherwise the first to see it stops.
  std::optional<unsigned> stepping_core;

  bool requests_stop_of(unsigned core) const {
    return stop_requested && stepping_core.value_or(core) == core;
  }
};

}  // namespace edgevp::cpu
