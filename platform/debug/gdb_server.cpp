#include "platform/debug/gdb_server.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "models/cpu/privileged/processor.h"
#include "platform/debug/hex.h"
#include "platform/host/units.h"

namespace edgevp::debug {
namespace {

constexpr const char* kOk = "OK";
constexpr const char* kError = "E01";
constexpr const char* kUnsupported = "";

/// GDB's own numbers for signals.
enum GdbSignal : unsigned { sigint = 2, sigill = 4, sigtrap = 5, sigabrt = 6, sigsegv = 11 };

/// The kinds of the Z packet.
enum PointKind : std::uint64_t { software, hardware, on_write, on_read, on_access };

/// `kCount` hexadecimal numbers with commas between them.
template <std::size_t kCount>
std::optional<std::array<std::uint64_t, kCount>> parse_numbers(std::string_view text) {
  std::array<std::uint64_t, kCount> numbers{};
  for (std::uint64_t& number : numbers) {
    const std::size_t end = &number == &numbers.back() ? text.size() : text.find(',');
    const auto value = parse_hex(text.substr(0, end));
    if (!value || end == std::string_view::npos) {
      return std::nullopt;
    }
    number = *value;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return numbers;
}

/// What stands before the separator, and the bytes that are spelled after it.
std::pair<std::string_view, std::optional<std::string>> split_data(std::string_view text,
                                                                   char separator) {
  const std::size_t at = text.find(separator);
  return {text.substr(0, at),
          at == std::string_view::npos ? std::nullopt : from_hex(text.substr(at + 1))};
}

std::span<std::uint8_t> bytes_of(std::string& text) {
  return {reinterpret_cast<std::uint8_t*>(text.data()), text.size()};
}

bool is_asleep(const cpu::Processor& core) {
  using Activity = cpu::Processor::Activity;
  return core.activity == Activity::wait_for_event || core.activity == Activity::wait_for_interrupt;
}

}  // namespace

GdbServer::GdbServer(GdbLink& link, cpu::Processor& processor, std::function<bool()> give_up)
    : link_(link), cores_(processor.cluster().processors()), give_up_(std::move(give_up)) {
  for (cpu::Processor* core : cores_) {
    registers_.emplace_back(*core);
  }
  stop_requested = true;
}

void GdbServer::stopped(const Stop& stop) {
  constexpr int kPatienceMilliseconds = 100;
  while (awaits_first_client_) {
    awaits_first_client_ = !link_.accept(kPatienceMilliseconds) && !give_up_();
  }
  shown_core_ = stopped_core_ = stop.core;
  last_stop_ = describe(stop);
  stepping_core.reset();
  if (std::exchange(motion_, Motion::held) != Motion::held) {
    print(stop.cause);
    link_.send(last_stop_);
  }
  serve();
}

std::string GdbServer::describe(const Stop& stop) const {
  const auto reply = [&](unsigned signal) {
    return fmt::format("T{:02x}thread:{:x};", signal, stop.core + 1);
  };
  switch (stop.reason) {
    case Reason::requested:
      return reply(motion_ == Motion::running ? sigint : sigtrap);
    case Reason::breakpoint:
      return reply(sigtrap);
    case Reason::watchpoint: {
      const cpu::Watchpoint& hit = stop.watchpoint;
      const char* const reading = hit.on_write ? "a" : "r";
      return fmt::format("{}{}watch:{:x};", reply(sigtrap), hit.on_read ? reading : "",
                         hit.address);
    }
    case Reason::abort:
      return reply(sigsegv);
    case Reason::undefined:
      return reply(sigill);
    default:
      return reply(sigabrt);
  }
}

void GdbServer::serve() {
  while (motion_ == Motion::held) {
    const std::optional<std::string> packet = link_.receive(give_up_);
    if (!packet) {
      detach();
      return;
    }
    if (const std::optional<std::string> reply = answer(*packet)) {
      link_.send(*reply);
    }
  }
  stop_requested = motion_ == Motion::stepping;
}

void GdbServer::poll() {
  constexpr double kPollSeconds = 0.01;
  if (awaits_first_client_ || since_poll_.seconds() < kPollSeconds) {
    return;
  }
  since_poll_ = {};
  if (!link_.is_connected()) {
    detach();
    stop_requested = link_.accept(0);
  } else if (link_.take_interrupt()) {
    stop_requested = true;
    stepping_core.reset();
  }
}

std::optional<std::string> GdbServer::answer(std::string_view packet) {
  if (packet.empty()) {
    return kUnsupported;
  }
  const std::string_view arguments = packet.substr(1);
  switch (packet.front()) {
    case '?':
      return last_stop_;
    case 'g':
      return to_hex(registers_[shown_core_].read_all());
    case 'p': {
      const auto value = registers_[shown_core_].read(parse_hex(arguments).value_or(SIZE_MAX));
      return value ? to_hex(*value) : kError;
    }
    case 'P':
      return write_register(arguments);
    case 'm':
      return read_memory(arguments);
    case 'M':
      return write_memory(arguments);
    case 'Z':
    case 'z':
      return change_point(arguments, packet.front() == 'Z');
    case 'H':
      return select_thread(arguments);
    case 'T':
      return core_of(arguments) ? kOk : kError;
    case 'v':
      if (packet == "vCont?") {
        return "vCont;c;C;s;S";
      }
      return packet.starts_with("vCont;") ? resume(packet) : kUnsupported;
    // The signal of C and S needs no delivery: the core takes its exception in any case.
    case 'c':
    case 'C':
      motion_ = Motion::running;
      return std::nullopt;
    case 's':
    case 'S':
      return resume(";s");
    case 'D':
      link_.send(kOk);
      detach();
      return std::nullopt;
    case 'k':
      kill();
      return std::nullopt;
    default:
      return query(packet);
  }
}

std::optional<unsigned> GdbServer::core_of(std::string_view thread) const {
  const std::uint64_t core = parse_hex(thread).value_or(0) - 1;
  return core < cores_.size() ? std::optional<unsigned>(core) : std::nullopt;
}

std::string GdbServer::select_thread(std::string_view arguments) {
  if (arguments.starts_with('g')) {
    shown_core_ = core_of(arguments.substr(1)).value_or(shown_core_);
  }
  return kOk;
}

/// No core can be held while others run, so all that matters is whether one steps.
std::optional<std::string> GdbServer::resume(std::string_view actions) {
  const std::size_t step = std::min(actions.find(";s"), actions.find(";S"));
  motion_ = step == std::string_view::npos ? Motion::running : Motion::stepping;
  if (motion_ == Motion::stepping && cores_.size() > 1) {
    const std::string_view action = actions.substr(step, actions.find(';', step + 1) - step);
    stepping_core = core_of(action.substr(action.find(':') + 1)).value_or(shown_core_);
  }
  return std::nullopt;
}

std::string GdbServer::query(std::string_view packet) {
  constexpr std::string_view kReadDescription = "qXfer:features:read:target.xml:";
  constexpr std::string_view kMonitor = "qRcmd,";
  if (packet.starts_with("qSupported")) {
    return fmt::format("PacketSize={:x};qXfer:features:read+;QStartNoAckMode+",
                       GdbLink::kPacketBytes);
  }
  if (packet == "QStartNoAckMode") {
    link_.stop_acknowledging();
    return kOk;
  }
  if (packet == "qC") {
    return fmt::format("QC{:x}", shown_core_ + 1);
  }
  if (packet == "qfThreadInfo") {
    std::string threads;
    for (unsigned thread = 1; thread <= cores_.size(); ++thread) {
      threads += fmt::format("{}{:x}", thread == 1 ? 'm' : ',', thread);
    }
    return threads;
  }
  if (packet == "qsThreadInfo") {
    return "l";
  }
  if (constexpr std::string_view kAbout = "qThreadExtraInfo,"; packet.starts_with(kAbout)) {
    const std::optional<unsigned> core = core_of(packet.substr(kAbout.size()));
    return core ? to_hex(
                      fmt::format("core {}{}", *core, is_asleep(*cores_[*core]) ? ", asleep" : ""))
                : kError;
  }
  if (packet == "qAttached") {
    return "1";  // So that leaving GDB does not end the run.
  }
  if (packet.starts_with(kReadDescription)) {
    const std::string& text = registers_.front().description();
    const auto range = parse_numbers<2>(packet.substr(kReadDescription.size()));
    if (!range || range->front() > text.size()) {
      return kError;
    }
    const auto [offset, length] = *range;
    return (length < text.size() - offset ? "m" : "l") + text.substr(offset, length);
  }
  if (packet.starts_with(kMonitor)) {
    const cpu::Processor& core = *cores_[shown_core_];
    const cpu::Timeline& timeline = core.timeline();
    print(from_hex(packet.substr(kMonitor.size())) != "status"
              ? "the only monitor command is: status"
              : fmt::format("EL{}, {} world, cycle {} ({})", core.state.exception_level,
                            core.state.is_secure() ? "secure" : "normal", timeline.cycles(),
                            host::show_seconds(to_seconds(timeline.time()))));
    return kOk;
  }
  return kUnsupported;
}

std::string GdbServer::read_memory(std::string_view arguments) {
  const auto range = parse_numbers<2>(arguments);
  if (!range) {
    return kError;
  }
  // GDB asks again for the rest, and so learns exactly where memory ends.
  const auto [address, length] = *range;
  std::string bytes(std::min(length, cpu::kPageBytes - cpu::page_offset(address)), '\0');
  return cores_[shown_core_]->debug_access(address, bytes_of(bytes), false) ? to_hex(bytes)
                                                                            : kError;
}

std::string GdbServer::write_memory(std::string_view arguments) {
  auto [head, bytes] = split_data(arguments, ':');
  const auto range = parse_numbers<2>(head);
  return range && bytes && bytes->size() == range->back() &&
                 cores_[shown_core_]->debug_access(range->front(), bytes_of(*bytes), true)
             ? kOk
             : kError;
}

std::string GdbServer::write_register(std::string_view arguments) {
  const auto [head, bytes] = split_data(arguments, '=');
  return bytes && registers_[shown_core_].write(parse_hex(head).value_or(SIZE_MAX), *bytes)
             ? kOk
             : kError;
}

std::string GdbServer::change_point(std::string_view arguments, bool insert) {
  const auto numbers = parse_numbers<3>(arguments);
  if (!numbers || numbers->front() > on_access) {
    return kError;
  }
  const auto [kind, address, bytes] = *numbers;
  const cpu::Watchpoint watchpoint{
      .address = address, .bytes = bytes, .on_read = kind != on_write, .on_write = kind != on_read};
  if (kind <= hardware && insert) {
    breakpoints.insert(address);
  } else if (kind <= hardware) {
    breakpoints.erase(address);
  } else if (insert) {
    watchpoints.push_back(watchpoint);
  } else if (const auto old = std::ranges::find(watchpoints, watchpoint);
             old != watchpoints.end()) {
    watchpoints.erase(old);
  }
  return kOk;
}

void GdbServer::print(std::string_view text) {
  if (!text.empty()) {
    link_.send("O" + to_hex(fmt::format("edgevp: {}\n", text)));
  }
}

void GdbServer::detach() {
  link_.disconnect();
  breakpoints.clear();
  watchpoints.clear();
  stop_requested = false;
  stepping_core.reset();
  motion_ = Motion::held;
}

void GdbServer::kill() {
  detach();
  if (cpu::Processor& core = *cores_[stopped_core_];
      core.activity != cpu::Processor::Activity::ended) {
    core.fail(Status::interrupted, "killed from GDB", core.registers().pc());
  }
}

void GdbServer::report_exit(int status, std::string_view message) {
  print(message);
  link_.send(fmt::format("W{:02x}", static_cast<std::uint8_t>(status)));
  detach();
}

}  // namespace edgevp::debug
