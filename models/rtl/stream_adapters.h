#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "models/common/axi_stream.h"
#include "models/rtl/clock.h"

namespace edgevp::rtl {

/// Feeds beats to a design's AXI4-Stream input, one a cycle while TREADY is high. For a TDATA of
/// another width than 32 bits it packs the bytes anew, and takes at most four of them a cycle.
class StreamToPins final : private Adapter {
 public:
  StreamToPins(Clock& clock, const StreamPins& pins);
  /// The design's ports are PREFIX_tdata and so on, in either case.
  StreamToPins(Clock& clock, const char* prefix)
      : StreamToPins(clock, clock.ports().stream(prefix)) {}

  /// The receiver for a StreamInput.
  bool receive(const Beats& beats);

 private:
  void drive(std::uint64_t edge) override;
  Activity sample() override;
  void hold_in_reset() override;
  void on_reset() override;
  void fill();
  void release(bool taken);

  Clock& clock_;
  StreamPins pins_;
  Source source_;
  std::optional<Beats> beats_;      ///< Its data is what has not yet gone into `beat_`.
  std::vector<std::uint8_t> beat_;  ///< For the pins, which see it once it is complete.
  bool beat_is_complete_ = false;
  bool taken_ = false;
  std::uint64_t first_edge_ = 0;
  sc_core::sc_event released_;
};

/// Passes a design's AXI4-Stream output on to a socket, through a two-beat register slice, and
/// warns if the design breaks the handshake rules. The bytes that TKEEP keeps are packed into
/// 32-bit beats.
class PinsToStream final : private Adapter {
 public:
  PinsToStream(Clock& clock, const StreamPins& pins, StreamOutput& output);
  PinsToStream(Clock& clock, const char* prefix, StreamOutput& output)
      : PinsToStream(clock, clock.ports().stream(prefix), output) {}

 private:
  static constexpr std::size_t kSliceBeats = 2;

  struct Beat {
    std::vector<std::uint8_t> data;
    bool last = false;
  };

  void drive(std::uint64_t edge) override;
  Activity sample() override;
  void hold_in_reset() override;
  void forward();

  Clock& clock_;
  StreamPins pins_;
  StreamOutput& output_;
  Sink sink_;
  std::vector<std::uint8_t> unsent_;  ///< Less than a beat, between the design's.
  std::deque<Beat> slice_;
  sc_core::sc_event arrived_;
};

}  // namespace edgevp::rtl
