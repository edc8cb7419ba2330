#pragma once

#include <cstdint>

#include "models/rtl/clock.h"
#include "models/rtl/lite_target.h"

namespace edgevp::rtl {

/// Performs transfers on a design's AXI4-Lite port, one at a time, and warns if the design breaks
/// the handshake rules. A transfer waits for a reset to end.
class LiteToPins final : private Adapter {
 public:
  /// A transfer that has no answer after this many cycles gets an error response.
  static constexpr std::uint64_t kTimeoutCycles = 65'536;

  /// The port decodes `bytes`, a power of two, or with 0 all that its address pins hold. Higher
  /// address bits do not reach it.
  LiteToPins(Clock& clock, const LitePins& pins, std::uint32_t bytes);
  /// The design's ports are PREFIX_awaddr and so on, in either case.
  LiteToPins(Clock& clock, const char* prefix) : LiteToPins(clock, clock.ports().lite(prefix), 0) {}

  /// The handler for a LiteTarget.
  bool perform(LiteAccess& access);

 private:
  void drive(std::uint64_t edge) override;
  Activity sample() override;
  void hold_in_reset() override;
  void sample_response(Sink& channel, Pin valid, Pin response, bool is_write);
  void restart();
  void finish(bool okay);

  Clock& clock_;
  LitePins pins_;
  std::uint32_t address_mask_;
  Source read_address_, write_address_, write_data_;
  Sink read_data_, write_response_;
  sc_core::sc_mutex port_;
  sc_core::sc_event finished_;
  LiteAccess* access_ = nullptr;
  std::uint64_t first_edge_ = 0;
  bool address_due_ = false;
  bool data_due_ = false;
  bool okay_ = false;
};

}  // namespace edgevp::rtl
