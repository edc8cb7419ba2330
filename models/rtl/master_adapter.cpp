#include "models/rtl/master_adapter.h"

#include <algorithm>
#include <bit>

#include "models/common/error.h"

namespace edgevp::rtl {
namespace {

constexpr std::uint64_t kBurstBoundary = 4096;

/// A signal of the read or the write channels. It is required only if the design has them at all.
Pin master_pin(const PortFinder& ports, const char* prefix, bool is_write,
               const std::string& signal, PortFinder::Need need = PortFinder::Need::required) {
  const Pin valid =
      ports.find(prefix, is_write ? "awvalid" : "arvalid", PortFinder::Need::optional);
  return valid.exists() ? ports.find(prefix, signal, need) : Pin{};
}

template <typename Handshake>
Handshake master_channel(const PortFinder& ports, const char* prefix, bool is_write,
                         const std::string& name) {
  return {ports.sized(master_pin(ports, prefix, is_write, name + "valid"), 1),
          ports.sized(master_pin(ports, prefix, is_write, name + "ready"), 1)};
}

std::uint32_t axi_code(Response response) {
  constexpr std::uint32_t kOkay = 0, kSlaveError = 2, kDecodeError = 3;
  if (response == Response::okay) {
    return kOkay;
  }
  return response == Response::slave_error ? kSlaveError : kDecodeError;
}

}  // namespace

std::uint64_t PinsToBus::Burst::address_of(unsigned beat) const {
  if (beat == 0 || kind == fixed) {
    return address;
  }
  const std::uint64_t next = (address / size + beat) * size;
  const std::uint64_t span = std::uint64_t{beats} * size;
  return kind == wrap ? address / span * span + next % span : next;
}

void PinsToBus::Burst::append(std::uint64_t at, std::byte value) {
  if (runs.empty() || runs.back().address + runs.back().data.size() != at) {
    runs.push_back({at});
  }
  runs.back().data.push_back(value);
}

PinsToBus::Direction::Direction(const PortFinder& ports, const char* prefix, bool writes)
    : is_write(writes),
      requests(master_channel<Sink>(ports, prefix, writes, writes ? "aw" : "ar")),
      responses(master_channel<Source>(ports, prefix, writes, writes ? "b" : "r")) {
  const auto optional = [&](const std::string& signal) {
    return master_pin(ports, prefix, writes, signal, PortFinder::Need::optional);
  };
  const std::string request = writes ? "aw" : "ar";
  address = master_pin(ports, prefix, writes, request + "addr");
  length = optional(request + "len");
  size = optional(request + "size");
  kind = optional(request + "burst");
  id = optional(request + "id");
  data = ports.whole_bytes(master_pin(ports, prefix, writes, writes ? "wdata" : "rdata"));
  data = ports.sized(data, std::bit_ceil(data.bits()));
  last = optional(writes ? "wlast" : "rlast");
  response = optional(writes ? "bresp" : "rresp");
  response_id = optional(writes ? "bid" : "rid");
}

PinsToBus::PinsToBus(Clock& clock, const char* prefix, std::uint8_t initiator_id)
    : sc_module(sc_core::sc_module_name(prefix)),
      master(clock.device(), initiator_id),
      clock_(clock),
      reads_(clock.ports(), prefix, false),
      writes_(clock.ports(), prefix, true),
      strobes_(clock.ports().sized(clock.ports().find(prefix, "wstrb", PortFinder::Need::optional),
                                   writes_.data.lanes().size())),
      write_data_(master_channel<Sink>(clock.ports(), prefix, true, "w")) {
  // With neither direction, this names what is missing.
  const bool only_writes = writes_.address.exists() && !reads_.address.exists();
  const Pin valid = clock.ports().find(prefix, only_writes ? "awvalid" : "arvalid");
  if (clock.ports().port_of(valid)->is_input) {
    throw InputError("{}: the port {} is a subordinate, which needs rtl::LiteToPins",
                     clock.device(), prefix);
  }
  clock.add(*this);
  sc_core::sc_spawn([this] { serve(reads_); });
  sc_core::sc_spawn([this] { serve(writes_); });
}

void PinsToBus::drive(std::uint64_t /*edge*/) {
  Stalls& stalls = clock_.stalls();
  for (Direction* direction : {&reads_, &writes_}) {
    direction->requests.drive(direction->outstanding < kOutstanding, stalls);
    const bool is_due = !direction->answered.empty() && direction->answered.front().done <= now();
    direction->responses.drive(is_due, stalls);
    if (is_due) {
      present(*direction, direction->answered.front());
    }
  }
  write_data_.drive(!writes_.filling.empty(), stalls);
}

void PinsToBus::present(Direction& direction, const Burst& burst) const {
  direction.response.write(axi_code(burst.response));
  direction.response_id.write(burst.id);
  if (!direction.is_write) {
    const std::span lanes = std::as_writable_bytes(direction.data.lanes());
    const unsigned bytes = burst.bytes_of(burst.moved);
    std::copy_n(burst.read.begin(), bytes, &lanes[burst.address_of(burst.moved) % lanes.size()]);
    direction.last.write(burst.moved + 1 == burst.beats ? 1 : 0);
  }
}

Adapter::Activity PinsToBus::sample() {
  return std::max({take_write_data(), finish_response(reads_), finish_response(writes_),
                   take_request(reads_), take_request(writes_)});
}

Adapter::Activity PinsToBus::take_request(Direction& direction) {
  const char* const channel = direction.is_write ? "AW" : "AR";
  const Sink::Sample sampled = direction.requests.sample(
      {direction.address, direction.length, direction.size, direction.kind, direction.id});
  if (sampled.violation != nullptr) {
    warn("handshake", fmt::format("on the {} channel, {}", channel, sampled.violation));
  }
  if (!sampled.taken) {
    return direction.requests.is_stalled() ? Activity::pending : Activity::none;
  }

  const unsigned width = direction.data.lanes().size();
  Burst burst{.address = direction.address.read64(),
              .id = direction.id.read64(),
              .beats = direction.length.read() % 256 + 1,
              .size = direction.size.exists() ? 1U << direction.size.read() % 8 : width,
              .kind = direction.kind.exists() ? static_cast<Burst::Kind>(direction.kind.read())
                                              : Burst::increment};
  if (burst.size > width) {
    warn("burst",
         fmt::format("{}SIZE asks for {} bytes a beat, of {}", channel, burst.size, width));
    burst.size = width;
  }
  if (burst.address_of(burst.beats - 1) / kBurstBoundary != burst.address / kBurstBoundary) {
    warn("burst", fmt::format("the burst at {:#x} crosses a 4 KiB boundary", burst.address));
  }
  for (unsigned beat = 0; !direction.is_write && beat < burst.beats; ++beat) {
    for (unsigned byte = 0, bytes = burst.bytes_of(beat); byte < bytes; ++byte) {
      burst.append(burst.address_of(beat) + byte, {});
    }
  }
  ++direction.outstanding;
  (direction.is_write ? direction.filling : direction.waiting).push_back(std::move(burst));
  direction.arrived.notify();
  return Activity::beat;
}

Adapter::Activity PinsToBus::take_write_data() {
  const Sink::Sample sampled = write_data_.sample({writes_.data, strobes_, writes_.last});
  if (sampled.violation != nullptr) {
    warn("handshake", std::string("on the W channel, ") + sampled.violation);
  }
  if (!sampled.taken) {
    return write_data_.is_stalled() ? Activity::pending : Activity::none;
  }

  Burst& burst = writes_.filling.front();
  const std::span lanes = std::as_bytes(writes_.data.lanes());
  const std::uint64_t address = burst.address_of(burst.moved);
  for (std::uint64_t at = address, end = at + burst.bytes_of(burst.moved); at != end; ++at) {
    if (!strobes_.exists() || strobes_.bit(at % lanes.size())) {
      burst.append(at, lanes[at % lanes.size()]);
    }
  }
  const bool is_last = ++burst.moved == burst.beats;
  if (writes_.last.exists() && writes_.last.high() != is_last) {
    warn("burst", fmt::format("WLAST is {} on beat {} of the {} at {:#x}", is_last ? "low" : "high",
                              burst.moved, burst.beats, burst.address));
  }
  if (is_last) {
    writes_.waiting.push_back(std::move(burst));
    writes_.filling.pop_front();
    writes_.arrived.notify();
  }
  return Activity::beat;
}

Adapter::Activity PinsToBus::finish_response(Direction& direction) {
  if (!direction.responses.sample()) {
    const bool is_on_bus = direction.outstanding > direction.filling.size();
    return is_on_bus && !direction.responses.offering() ? Activity::pending : Activity::none;
  }
  Burst& burst = direction.answered.front();
  if (!direction.is_write) {
    burst.read.erase(burst.read.begin(), burst.read.begin() + burst.bytes_of(burst.moved++));
  }
  if (burst.moved == burst.beats) {
    direction.answered.pop_front();
    --direction.outstanding;
  }
  return Activity::beat;
}

void PinsToBus::serve(Direction& direction) {
  while (true) {
    while (direction.waiting.empty()) {
      wait(direction.arrived);
    }
    Burst burst = std::move(direction.waiting.front());
    direction.waiting.pop_front();
    const std::uint64_t resets = resets_;
    for (Run& run : burst.runs) {
      sc_core::sc_time delay;
      const Response response = direction.is_write ? master.write(run.address, run.data, delay)
                                                   : master.read(run.address, run.data, delay);
      burst.done = std::max(burst.done, time_after(delay));
      burst.response = std::max(burst.response, response);
      if (!direction.is_write) {
        burst.read.insert(burst.read.end(), run.data.begin(), run.data.end());
      }
    }
    if (burst.response != Response::okay) {
      warn("bus error", fmt::format("the {} at {:#x} got {}", direction.is_write ? "write" : "read",
                                    burst.address,
                                    burst.response == Response::slave_error ? "SLVERR" : "DECERR"));
    }
    if (resets == resets_) {
      direction.answered.push_back(std::move(burst));
    }
  }
}

void PinsToBus::hold_in_reset() {
  ++resets_;
  for (Direction* direction : {&reads_, &writes_}) {
    direction->requests.drive(false, clock_.stalls());
    direction->requests.reset();
    direction->responses.drive(false, clock_.stalls());
    direction->filling.clear();
    direction->waiting.clear();
    direction->answered.clear();
    direction->outstanding = 0;
  }
  write_data_.drive(false, clock_.stalls());
  write_data_.reset();
}

void PinsToBus::warn(const char* kind, const std::string& cause) {
  clock_.warn(kind, fmt::format("{}: {}", basename(), cause));
}

}  // namespace edgevp::rtl
