#include "models/gpio/pl061.h"

#include <utility>

#include "sw/abi/pl061.h"

namespace edgevp::gpio {

Pl061::Pl061(const sc_core::sc_module_name& name, Config config, Probe& probe)
    : RegisterDevice(name, probe, config.latency), config_(std::move(config)) {
  namespace reg = abi::pl061;
  constexpr std::uint32_t kAllPins = (1U << reg::kPins) - 1;
  for (std::uint32_t mask = 0; mask <= kAllPins; ++mask) {
    define(reg::data_of(mask), {.name = "DATA",
                                .read = [this, mask] { return data_ & direction_ & mask; },
                                .write =
                                    [this, mask](std::uint32_t value) {
                                      const std::uint32_t written = mask & direction_;
                                      drive((data_ & ~written) | (value & written), direction_);
                                    }});
  }
  define(reg::kDirection,
         {.name = "DIR",
          .read = [this] { return direction_; },
          .write = [this](std::uint32_t value) { drive(data_, value & kAllPins); }});

  std::uint32_t offset = reg::kInterruptSense;
  for (const char* unused : {"IS", "IBE", "IEV", "IE", "RIS", "MIS", "IC", "AFSEL"}) {
    define(std::exchange(offset, offset + 4), {.name = unused});
  }
  offset = reg::kIdentification;
  for (const std::uint32_t byte : {0x61, 0x10, 0x04, 0x00, 0x0d, 0xf0, 0x05, 0xb1}) {
    define(std::exchange(offset, offset + 4), {.name = "ID", .read = [byte] { return byte; }});
  }
}

void Pl061::drive(std::uint32_t data, std::uint32_t direction) {
  const std::uint32_t risen = data & direction & ~(data_ & direction_);
  data_ = data;
  direction_ = direction;
  for (unsigned pin = 0; pin < abi::pl061::kPins; ++pin) {
    if ((risen >> pin & 1) != 0 && config_.on_rise) {
      config_.on_rise(pin);
    }
  }
}

}  // namespace edgevp::gpio
