#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "models/common/probe.h"
#include "models/cpu/architecture/state.h"
#include "models/cpu/translator/context.h"

namespace edgevp::cpu {

/// The architecture around the engines: exception levels and their entry and return, the contexts
/// that go with them, and memory accesses that may fault or need the bus.
class Processor {
 public:
  enum class Activity : std::uint8_t {
    running,
    wait_for_interrupt,
    wait_for_event,
    spinning,
    ended
  };
  enum class Interrupt : std::uint8_t { irq, fiq };

  struct DataAccess {
    std::uint64_t address = 0;
    std::span<std::uint8_t> data;
    Operation operation = Operation::load;  ///< A load, a store or DC ZVA.
    unsigned alignment = 1;                 ///< What SCTLR.A and devices demand.
    bool unprivileged = false;
    bool logged = true;  ///< An instruction's own access, which observers and watchpoints see.
  };

  Processor(std::string name, Timeline& timeline, BusPort& bus, Probe& probe, bool exact_nans);

  /// Sets where execution starts; at EL1 it is in the normal world.
  void reset(std::uint64_t entry, unsigned exception_level);

  State state;
  Activity activity = Activity::running;
  Debugger* debugger = nullptr;

  Engine& registers() const { return *shared_.registers; }
  Context& context() const { return *context_; }
  AccessLog& log() { return shared_.log; }
  Timeline& timeline() const { return timeline_; }

  /// PSTATE in the format of SPSR.
  std::uint64_t pstate() const;
  void select_stack(bool own_stack);

  /// Brings the context up to date with the system registers. Only between blocks.
  void refresh();
  void forget_mappings();
  /// TLBI: of EL3, or of EL0 and EL1 in the security state that SCR_EL3 selects.
  void forget_mappings(unsigned level);
  /// Instruction caches have been invalidated; this takes effect at `synchronize_context`.
  void invalidate_code() { code_invalidated_ = true; }
  void synchronize_context();

  Outcome access(const DataAccess& request);
  /// Gives the word's page, and reads the word over the bus if that has no DMI.
  Outcome fetch(std::uint64_t address, const Page*& page, std::uint32_t& word);
  /// A debugger's access, which ignores permissions and security, and takes no time.
  bool debug_access(std::uint64_t address, std::span<std::uint8_t> data, bool is_write);
  /// Stops in the debugger, and suspends the watchpoints for the rest of the instruction.
  void report_watchpoint(const Watchpoint& watchpoint);

  /// Takes an exception of the instruction at `pc`.
  void raise(const Exception& exception, std::uint64_t pc);
  bool can_take(Interrupt interrupt) const;
  void take(Interrupt interrupt);
  void return_from_exception();

  /// These end the run.
  void exit(int status);
  void fail(Status status, const std::string& cause, std::uint64_t pc);
  void warn(const std::string& kind, const std::string& cause);

 private:
  /// The exception from which the firmware has not returned, for the report if it never can.
  struct Unreturned {
    std::optional<Exception> exception;  ///< Nothing for an interrupt.
    std::uint64_t pc = 0;
    unsigned level = 0;
    unsigned faults_in_vectors = 0;
  };

  Context& context_for(unsigned level, bool secure);
  Outcome access_page(const DataAccess& request, const Page& page);
  /// Whether the exception is still to be taken afterwards.
  bool show_debugger(const Exception& exception, std::uint64_t pc);
  unsigned target_of(Interrupt interrupt) const;
  void enter(unsigned target, std::uint64_t vector_offset, std::uint64_t return_address);
  void change_level(unsigned level, bool own_stack, std::uint64_t pc);
  void report_exception_loop(const Unreturned& first, unsigned target, const Exception& last);

  std::string name_;
  Timeline& timeline_;
  Probe& probe_;
  Context::Shared shared_;
  /// Normal EL0 and EL1, secure EL0 and EL1, and EL3; each is made when it is first entered.
  std::array<std::unique_ptr<Context>, 5> contexts_;
  Context* context_ = nullptr;
  bool code_invalidated_ = false;
  std::optional<Unreturned> unreturned_;
};

}  // namespace edgevp::cpu
