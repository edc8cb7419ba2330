#pragma once

#include <string>
#include <string_view>

#include "models/rtl/design.h"

namespace edgevp::rtl {

/// Finds a design's ports and checks them. What is amiss throws InputError in the device's name.
/// A design that lists no ports passes every check.
class PortFinder {
 public:
  enum class Need { required, optional };

  PortFinder(const Design& design, std::string_view device)
      : ports_(design.ports()), device_(device) {}

  /// The port PREFIX_SIGNAL, in either case.
  Pin find(std::string_view prefix, std::string_view signal, Need need = Need::required) const;
  StreamPins stream(std::string_view prefix) const;
  LitePins lite(std::string_view prefix) const;

  /// The port behind `pin`, or null.
  const Port* port_of(Pin pin) const;

  /// These return `pin` with its true width, if it has `bits`, or a whole number of bytes.
  Pin sized(Pin pin, unsigned bits = 0) const;
  Pin whole_bytes(Pin pin) const;
  /// The same for a stream that goes into the design, or comes out of it.
  StreamPins checked(StreamPins pins, bool is_input) const;
  LitePins checked(LitePins pins) const;

 private:
  std::vector<Port> ports_;
  std::string_view device_;
};

}  // namespace edgevp::rtl
