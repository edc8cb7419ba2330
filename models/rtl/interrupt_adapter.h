#pragma once

#include "models/common/interrupt_output.h"
#include "models/rtl/clock.h"

namespace edgevp::rtl {

/// Passes on a design's active-high interrupt pin, as it is at each rising edge. Bind `port` to the
/// line.
class PinToInterrupt final : public InterruptOutput, private Adapter {
 public:
  /// `pin` is the name of the design's port.
  PinToInterrupt(Clock& clock, const char* pin)
      : InterruptOutput(pin), pin_(clock.ports().sized(clock.ports().find({}, pin), 1)) {
    clock.add(*this);
  }

 private:
  void drive(std::uint64_t /*edge*/) override {}
  Activity sample() override {
    set(pin_.high());
    return Activity::none;
  }
  void hold_in_reset() override { set(false); }

  Pin pin_;
};

}  // namespace edgevp::rtl
