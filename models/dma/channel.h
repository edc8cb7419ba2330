#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/common/bus_master.h"
#include "models/common/clock_edges.h"
#include "models/dma/config.h"
#include "models/dma/interrupts.h"
#include "sw/abi/dma.h"

namespace edgevp::dma {

/// What the two directions share: a channel's registers, and the thread that turns them, or a chain
/// of descriptors, into buffers to move.
class Channel : public sc_core::sc_module {
 public:
  Interrupts interrupts;

  std::uint64_t address = 0;  ///< The buffer address register of simple mode.

  std::uint32_t control() const;
  std::uint32_t status() const;
  std::uint32_t length() const { return state_.length; }
  std::uint64_t current_descriptor() const { return state_.current; }
  std::uint64_t tail_descriptor() const { return state_.tail; }

  /// `pc` is that of the store, and goes into the warnings that follow from it.
  using Pc = std::optional<std::uint64_t>;
  void write_control(std::uint32_t value, Pc pc);
  void write_length(std::uint32_t value, Pc pc);
  void write_current_descriptor(std::uint64_t value, Pc pc);
  void write_tail_descriptor(std::uint64_t value, bool is_lower_half, Pc pc);
  virtual void reset();
  /// From now on, an error in either channel halts the other.
  void pair_with(Channel& other);

 protected:
  struct Buffer {
    std::uint64_t address = 0;
    std::uint32_t bytes = 0;
    bool ends_packet =
        true;              ///< Sending: TLAST goes on its last beat. Receiving: must come by then.
    bool keyhole = false;  ///< Every beat is at `address`.

    std::uint64_t address_at(std::uint32_t offset) const {
      return address + (keyhole ? 0 : offset);
    }
  };
  struct Moved {
    std::uint32_t bytes = 0;
    bool ended_packet = false;
    std::uint32_t error = 0;  ///< A data error bit of DMASR.
  };

  Channel(const sc_core::sc_module_name& name, const char* label, const Config& config,
          BusMaster& master, Probe& probe);

  /// Returns nothing if a reset or a halt abandoned the buffer.
  virtual std::optional<Moved> move(const Buffer& buffer) = 0;
  /// Whether the hardware fills in the descriptors' frame bits.
  virtual bool receives() const = 0;

  /// The size of the burst that starts `offset` bytes into the buffer.
  std::uint32_t burst_bytes(const Buffer& buffer, std::uint32_t offset) const;
  /// Warns of a failed burst, and returns its DMASR bit.
  std::uint32_t data_error(Response response, std::uint64_t at);
  /// These return false if the channel has been reset or stopped since the buffer began.
  bool sleep_until(Picoseconds time);
  bool sleep();
  void wake() { wake_.notify(); }
  /// Gives up the work in hand, after the run bit was cleared.
  void stop_work() { state_.work = Work::none; }
  bool running() const { return (state_.control & abi::dma::control::kRun) != 0; }
  bool abandoned() const { return abandoned_; }

  /// Warns with `cause` unless end_hang() is called within the configured patience.
  void begin_hang(const char* cause);
  void end_hang() { hang_ = nullptr; }
  void warn(std::string kind, const std::string& cause) { warn(std::move(kind), cause, state_.pc); }
  void report_busy(Picoseconds start);
  Pc started_by() const { return state_.pc; }

  const Config config_;
  const ClockEdges edges_;
  BusMaster& master_;

 private:
  enum class Work { none, buffer, descriptors };
  struct State {
    std::uint32_t control = 0;
    std::uint32_t errors = 0;
    std::uint32_t length = 0;
    std::uint64_t current = 0;
    std::uint64_t tail = 0;
    std::optional<std::uint64_t> next;  ///< The successor of `current`, once that is done.
    Work work = Work::none;
    bool idle = false;
    bool in_packet = false;
    bool stopped_by_other = false;
    bool awaits_upper_half = false;  ///< Of TAILDESC.
    Pc pc;
  };

  SC_HAS_PROCESS(Channel);
  void run();
  void run_buffer();
  void run_descriptor();
  std::optional<Moved> move_described(const abi::dma::Descriptor& described);
  void complete_descriptor(std::uint64_t next, bool ended_packet);
  bool descriptor_accessed(Response response, const sc_core::sc_time& delay);
  bool may_start(const char* name, Mode needed, Pc pc);
  std::uint32_t fit_length(std::uint32_t bytes, Pc pc);
  std::uint64_t fit_address(std::uint64_t value, unsigned alignment, const char* what, Pc pc);
  void fail(std::uint32_t error);
  void abandon();
  void check_hang();
  void warn(std::string kind, const std::string& cause, Pc pc);
  bool halted() const { return !running() && state_.work == Work::none; }
  bool tail_write_starts(bool is_lower_half);

  const char* label_;
  Probe& probe_;
  Channel* other_ = nullptr;
  State state_;
  bool abandoned_ = false;
  sc_core::sc_event wake_;
  const char* hang_ = nullptr;
  Picoseconds hang_deadline_ = 0;
  sc_core::sc_event hang_check_;
};

}  // namespace edgevp::dma
