#pragma once

#include <cstdint>
#include <deque>
#include <functional>

#include "models/common/interrupt_output.h"
#include "models/common/register_device.h"

namespace edgevp::uart {

inline constexpr int kEndOfInput = -1;
inline constexpr int kNoInputYet = -2;

struct Config {
  Picoseconds latency = 50 * kNanosecond;  ///< Of a register access.
  std::function<void(char)> output;
  /// Gives the next byte, kEndOfInput or kNoInputYet. If it blocks rather than give kNoInputYet,
  /// the run does not depend on when the host delivers the bytes.
  std::function<int()> input;
  bool input_is_shared = true;  ///< Others read it too, so nothing is taken on a guess.
  /// The sender starts a line once the output rests in the middle of one, or after a long silence.
  bool waits_for_prompt = false;
};

/// A PL011 UART with its receive FIFO, interrupts and loopback. The registers are in
/// sw/abi/pl011.h.
///
/// Characters reach the host at once, even before the port is enabled, as on QEMU. If the firmware
/// has set a baud rate, the flags and the transmit interrupt show each taking its time. A loop that
/// does nothing but poll FR is then answered at the next event, which spares the host its rounds.
///
/// Shared input is asked for only once the firmware listens: it enables a receive interrupt, reads
/// DR, or keeps polling FR. Input arrives at the programmed baud rate and pauses while the FIFO is
/// full, so nothing is lost. Like a typist, the sender lets the firmware answer one line before it
/// starts the next.
class Pl011 : public RegisterDevice {
 public:
  InterruptOutput interrupt{"interrupt"};

  Pl011(const sc_core::sc_module_name& name, Config config, Probe& probe);

 private:
  SC_HAS_PROCESS(Pl011);

  void define_interrupt_registers();
  std::uint32_t read_flags() const;
  void after_flags_read();
  void after_data_read();
  void write_data(std::uint32_t value);

  void send();
  void finish_sending();
  void listen(Picoseconds after = {});
  void arrive();
  void receive(std::uint8_t character);
  void time_out();
  void update();

  std::size_t fifo_depth() const;
  std::size_t trigger_level() const;
  std::size_t transmit_level() const;
  /// In the transmit FIFO, behind the character that is on the wire.
  std::size_t waiting() const { return unsent_ == 0 ? 0 : unsent_ - 1; }
  Picoseconds pause_before_input() const;
  Picoseconds bit_time() const;

  Config config_;
  std::deque<std::uint8_t> received_;
  std::uint32_t integer_divisor_ = 0;
  std::uint32_t fractional_divisor_ = 0;
  std::uint32_t line_control_ = 0;
  std::uint32_t control_;
  std::uint32_t fifo_levels_;
  std::uint32_t dma_control_ = 0;
  std::uint32_t interrupt_mask_ = 0;
  std::uint32_t raw_interrupts_ = 0;
  unsigned idle_polls_ = 0;  ///< Reads of FR since the last character was sent.
  std::uint32_t polled_flags_ = 0;
  std::size_t unsent_ = 0;
  bool between_lines_ = true;
  bool is_starved_ = false;  ///< The last request for input found none yet.
  bool shows_prompt_ = false;
  sc_core::sc_event sent_;
  sc_core::sc_event arrival_;
  sc_core::sc_event timeout_;
};

}  // namespace edgevp::uart
