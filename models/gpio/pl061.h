#pragma once

#include <cstdint>
#include <functional>

#include "models/common/register_device.h"

namespace edgevp::gpio {

struct Config {
  Picoseconds latency = 50 * kNanosecond;  ///< Of a register access.
  std::function<void(unsigned pin)> on_rise;
};

/// A PL061 with eight outputs. Nothing drives its pins from outside, so an input reads as low and
/// no interrupt is ever raised. The registers are in sw/abi/pl061.h.
class Pl061 : public RegisterDevice {
 public:
  Pl061(const sc_core::sc_module_name& name, Config config, Probe& probe);

 private:
  void drive(std::uint32_t data, std::uint32_t direction);

  Config config_;
  std::uint32_t data_ = 0;
  std::uint32_t direction_ = 0;
};

}  // namespace edgevp::gpio
