#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "models/common/bus_master.h"
#include "models/rtl/clock.h"

namespace edgevp::rtl {

/// Puts a design's AXI4 or AXI4-Lite master on the bus, as an HLS kernel's `m_axi` port.
///
/// Data may have any width. Bursts may be INCR, FIXED or WRAP, narrow, unaligned and strobed; the
/// port may lack either direction. Each direction keeps up to kOutstanding bursts in order. A
/// burst's consecutive bytes are one transaction: a read's beats follow its end, one a cycle, and a
/// write starts after its last beat. The adapter warns of a broken rule and of an error response.
class PinsToBus final : public sc_core::sc_module, private Adapter {
 public:
  static constexpr std::size_t kOutstanding = 16;

  BusMaster master;  ///< Give its socket to Board::add_master.

  /// The design's ports are PREFIX_araddr and so on, in either case.
  PinsToBus(Clock& clock, const char* prefix, std::uint8_t initiator_id = kFirstUserId);

 private:
  /// Bytes at consecutive addresses.
  struct Run {
    std::uint64_t address;
    std::vector<std::byte> data;
  };

  struct Burst {
    enum Kind : std::uint8_t { fixed, increment, wrap };

    std::uint64_t address_of(unsigned beat) const;
    unsigned bytes_of(unsigned beat) const { return size - address_of(beat) % size; }
    void append(std::uint64_t at, std::byte value);

    std::uint64_t address, id;
    unsigned beats, size;
    Kind kind;
    unsigned moved = 0;  ///< Beats that have crossed the pins.
    std::vector<Run> runs;
    std::deque<std::byte> read;  ///< What the runs have fetched, and the pins have not yet taken.
    Response response = Response::okay;
    Picoseconds done = 0;
  };

  /// The channels of reads, or of writes. A burst goes through the three queues in turn.
  struct Direction {
    Direction(const PortFinder& ports, const char* prefix, bool writes);

    bool is_write;
    Pin address, length, size, kind, id;
    Pin data, last, response, response_id;
    Sink requests;
    Source responses;
    std::deque<Burst> filling, waiting, answered;
    std::size_t outstanding = 0;
    sc_core::sc_event arrived;
  };

  void drive(std::uint64_t edge) override;
  Activity sample() override;
  void hold_in_reset() override;

  void present(Direction& direction, const Burst& burst) const;
  Activity take_request(Direction& direction);
  Activity take_write_data();
  Activity finish_response(Direction& direction);
  void serve(Direction& direction);
  void warn(const char* kind, const std::string& cause);

  Clock& clock_;
  Direction reads_, writes_;
  Pin strobes_;
  Sink write_data_;
  std::uint64_t resets_ = 0;
};

}  // namespace edgevp::rtl
