#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "models/rtl/pin.h"

namespace edgevp::rtl {

struct Port {
  const char* name = "";
  Pin pin;
  bool is_input = false;
  bool resets_when_high = false;  ///< What its name and its use suggest, should it be the reset.
};

/// The design has ended the simulation, or cannot go on.
struct DesignStopped : std::runtime_error {
  using runtime_error::runtime_error;
};

/// A compiled design with one clock, whose ports are reached through `Pin`s.
class Design {
 public:
  virtual ~Design() = default;

  /// Propagates changed inputs, the clock included. It may throw DesignStopped.
  virtual void evaluate() = 0;

  /// All of its storage. A clock cycle that leaves these bytes alone has done nothing.
  virtual std::span<const std::byte> state() const = 0;

  /// Returns false if the file cannot be written.
  virtual bool open_waveform(const std::string& path) = 0;
  virtual void dump_waveform(std::uint64_t picoseconds) = 0;
  virtual void close_waveform() = 0;

  /// Its ports, if it knows them.
  virtual std::vector<Port> ports() const { return {}; }
};

}  // namespace edgevp::rtl
