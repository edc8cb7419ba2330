#include "models/rtl/port_finder.h"

#include <strings.h>

#include <algorithm>

#include "models/common/error.h"
#include "models/common/suggest.h"

namespace edgevp::rtl {

Pin PortFinder::find(std::string_view prefix, std::string_view signal, Need need) const {
  const bool is_joined = prefix.empty() || prefix.ends_with('_');
  const std::string name = fmt::format("{}{}{}", prefix, is_joined ? "" : "_", signal);
  std::vector<std::string_view> names;
  for (const Port& port : ports_) {
    if (strcasecmp(port.name, name.c_str()) == 0) {
      return port.pin;
    }
    names.emplace_back(port.name);
  }
  if (need == Need::required) {
    throw InputError("{}: the design has no port {}{}", device_, name, did_you_mean(name, names));
  }
  return {};
}

StreamPins PortFinder::stream(std::string_view prefix) const {
  const auto optional = [&](const char* signal) { return find(prefix, signal, Need::optional); };
  return {find(prefix, "tdata"), find(prefix, "tvalid"), optional("tready"),
          optional("tlast"),     optional("tkeep"),      optional("tstrb")};
}

LitePins PortFinder::lite(std::string_view prefix) const {
  const auto pin = [&](const char* signal) { return find(prefix, signal); };
  const auto optional = [&](const char* signal) { return find(prefix, signal, Need::optional); };
  return {pin("awaddr"), pin("awvalid"), pin("awready"),    pin("wdata"),  optional("wstrb"),
          pin("wvalid"), pin("wready"),  optional("bresp"), pin("bvalid"), pin("bready"),
          pin("araddr"), pin("arvalid"), pin("arready"),    pin("rdata"),  optional("rresp"),
          pin("rvalid"), pin("rready")};
}

const Port* PortFinder::port_of(Pin pin) const {
  const auto found = std::ranges::find(ports_, pin.lanes().data(),
                                       [](const Port& port) { return port.pin.lanes().data(); });
  return found == ports_.end() ? nullptr : &*found;
}

Pin PortFinder::sized(Pin pin, unsigned bits) const {
  const Port* port = port_of(pin);
  if (port != nullptr && bits != 0 && port->pin.bits() != bits) {
    throw InputError("{}: the port {} has {} bits, and must have {}", device_, port->name,
                     port->pin.bits(), bits);
  }
  return port != nullptr ? port->pin : pin;
}

Pin PortFinder::whole_bytes(Pin pin) const {
  const Port* port = port_of(pin);
  if (port != nullptr && port->pin.bits() % 8 != 0) {
    throw InputError("{}: the port {} has {} bits, and AXI data must be whole bytes", device_,
                     port->name, port->pin.bits());
  }
  return sized(pin);
}

StreamPins PortFinder::checked(StreamPins pins, bool is_input) const {
  if (const Port* valid = port_of(pins.tvalid); valid != nullptr && valid->is_input != is_input) {
    throw InputError("{}: the port {} is an {}, so its stream needs rtl::{}", device_, valid->name,
                     is_input ? "output" : "input", is_input ? "PinsToStream" : "StreamToPins");
  }
  const Pin data = whole_bytes(pins.tdata);
  const unsigned lanes = data.lanes().size();
  return {data,
          sized(pins.tvalid, 1),
          sized(pins.tready, 1),
          sized(pins.tlast, 1),
          sized(pins.tkeep, lanes),
          sized(pins.tstrb, lanes)};
}

LitePins PortFinder::checked(LitePins pins) const {
  constexpr unsigned kDataBits = 32;
  if (const Port* valid = port_of(pins.awvalid); valid != nullptr && !valid->is_input) {
    throw InputError("{}: the port {} is a master's, which needs rtl::PinsToBus", device_,
                     valid->name);
  }
  for (Pin* flag : {&pins.awvalid, &pins.awready, &pins.wvalid, &pins.wready, &pins.bvalid,
                    &pins.bready, &pins.arvalid, &pins.arready, &pins.rvalid, &pins.rready}) {
    *flag = sized(*flag, 1);
  }
  pins.awaddr = sized(pins.awaddr);
  pins.araddr = sized(pins.araddr);
  pins.wdata = sized(pins.wdata, kDataBits);
  pins.rdata = sized(pins.rdata, kDataBits);
  pins.wstrb = sized(pins.wstrb, kDataBits / 8);
  return pins;
}

}  // namespace edgevp::rtl
