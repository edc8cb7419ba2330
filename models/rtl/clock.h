#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/common/clock_edges.h"
#include "models/common/probe.h"
#include "models/rtl/design.h"
#include "models/rtl/handshake.h"
#include "models/rtl/port_finder.h"

namespace edgevp::rtl {

/// What stands between transactions and one port of a design. The clock calls it in every cycle.
class Adapter {
 public:
  enum class Activity {
    none,       ///< Nothing changes on this port unless the design or a caller acts.
    pending,    ///< It will act by itself in a later cycle.
    registers,  ///< A register access is under way.
    beat,       ///< Data of a stream or a burst moves at this edge.
  };

  virtual ~Adapter() = default;

  /// Sets the design's inputs for the coming edge.
  virtual void drive(std::uint64_t edge) = 0;
  /// Looks at the settled outputs just before that edge.
  virtual Activity sample() = 0;
  /// Takes the place of both while the design is in reset.
  virtual void hold_in_reset() = 0;
  /// The reset line has risen, which the design will see at the next edge.
  virtual void on_reset() {}
};

/// The level at which a design is in reset. `guessed` follows Port::resets_when_high.
enum class ResetLevel { guessed, low, high };

struct Config {
  double clock = 100e6;
  std::uint64_t waveform_cycles = 1'000'000;  ///< Running cycles after which a waveform ends.
  Stalls stalls;                              ///< Of every adapter, on every channel.
  ResetLevel reset_level = ResetLevel::guessed;
};

/// The clock and the reset of a design. It must be a member of the module that the design stands
/// for, in whose name it reports.
///
/// The clock stops after a cycle in which no adapter acted and no bit of the design changed, since
/// every later cycle would be the same. That needs no knowledge of the design and loses nothing.
/// The design is busy from a stream beat until it has come to rest. If it stops the simulation,
/// the run fails with its message.
class Clock : public sc_core::sc_module {
 public:
  /// Active high, and may be left unbound. The design is also reset at time zero.
  sc_core::sc_in<bool> reset{"reset"};

  Clock(const sc_core::sc_module_name& name, Design& design, Pin clock, Pin reset_pin,
        const Config& config, Probe& probe);
  ~Clock() override;

  /// Writes an FST file. Call it before the simulation starts; throws InputError if it cannot.
  void record_waveform(const std::filesystem::path& path);

  /// Cycles that were evaluated.
  std::uint64_t cycles() const { return cycles_; }

  std::string_view device() const { return get_parent_object()->basename(); }
  const PortFinder& ports() const { return ports_; }

  void add(Adapter& adapter) { adapters_.push_back(&adapter); }
  /// An adapter has new work. Returns the first edge at which it may present it.
  std::uint64_t wake();
  Stalls& stalls() { return config_.stalls; }
  void warn(std::string kind, std::string cause, std::optional<std::uint64_t> pc = {});

 private:
  SC_HAS_PROCESS(Clock);
  void before_end_of_elaboration() override;
  void start_of_simulation() override;
  void evaluate();
  void on_reset_change();
  void tick();
  Adapter::Activity run_adapters(std::uint64_t edge);
  void rise(std::uint64_t edge);
  bool rise_and_compare(std::uint64_t edge);
  void dump(Picoseconds time);
  void report_busy();

  Design& design_;
  PortFinder ports_;
  Pin clock_;
  Pin reset_pin_;
  bool resets_when_high_ = false;
  sc_core::sc_signal<bool> never_{"never"};
  Config config_;
  Probe& probe_;
  ClockEdges edges_;
  std::vector<Adapter*> adapters_;
  sc_core::sc_event tick_;
  std::vector<std::byte> snapshot_;
  std::uint64_t cycles_ = 0;
  std::uint64_t quiet_cycles_ = 0;
  std::uint64_t woken_for_ = 0;  ///< The clock runs at least until this edge.
  std::optional<std::uint64_t> busy_from_;
  std::uint64_t busy_to_ = 0;
  bool reset_unseen_ = false;
  bool dumping_ = false;
  bool stopped_ = false;
};

}  // namespace edgevp::rtl
