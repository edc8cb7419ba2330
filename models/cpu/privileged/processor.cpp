#include "models/cpu/privileged/processor.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace edgevp::cpu {

Processor::Processor(std::string name, Timeline& timeline, BusPort& bus, Probe& probe,
                     bool exact_nans, Cluster* cluster, bool for_operating_system)
    : name_(std::move(name)),
      timeline_(timeline),
      probe_(probe),
      cluster_(cluster != nullptr ? *cluster : own_cluster_),
      shared_{.bus = bus,
              .engine = {.thread_pointer = &state.thread_pointer,
                         .exact_nans = exact_nans,
                         .for_operating_system = for_operating_system},
              .monitor = &cluster_.monitor(),
              .core = cluster_.add(*this)} {}

void Processor::reset(std::uint64_t entry, unsigned exception_level) {
  state.exception_level = exception_level;
  state.scr = flag(exception_level != 3, scr::kNs);
  refresh();
  registers().set_pc(entry);
}

Context& Processor::context_for(unsigned level, bool secure) {
  std::unique_ptr<Context>& context = contexts_[level == 3 ? 4 : level + (secure ? 2 : 0)];
  if (!context) {
    context = std::make_unique<Context>(shared_);
  }
  return *context;
}

void Processor::sleep(Activity how) {
  activity = how;
  timeline_.set_asleep(true);
}

void Processor::wake(Cycles at) {
  if (at > timeline_.cycles()) {
    timeline_.idle_until(at);
    timeline_.forget_horizon();
  }
  activity = Activity::running;
  timeline_.set_asleep(false);
}

bool Processor::is_deaf() const {
  return (activity == Activity::wait_for_event || activity == Activity::spinning) &&
         !can_take(Interrupt::irq) && !can_take(Interrupt::fiq);
}

void Processor::wait_for_other_cores() {
  if (timeline_.is_ahead_of_others()) {
    timeline_.synchronize();
    context_->drop_stale_mappings();
  }
}

void Processor::refresh() {
  context_ = &context_for(state.exception_level, state.is_secure());
  context_->refresh(state.regime(state.exception_level), !state.fp_trap());
}

void Processor::forget_mappings() {
  for (const auto& context : contexts_) {
    if (context) {
      context->forget_mappings();
    }
  }
}

void Processor::forget_mappings(unsigned level) {
  forget_mappings({.level = level, .secure = state.is_secure(level)});
}

void Processor::forget_mappings(const Invalidation& invalidation) {
  for (const auto& context : contexts_) {
    if (!context || (context->space().regime().exception_level == 3) != (invalidation.level == 3) ||
        context->space().regime().secure != invalidation.secure) {
      continue;
    }
    if (invalidation.address) {
      context->forget_mapping(*invalidation.address);
    } else if (invalidation.of_process) {
      context->forget_process();
    } else {
      context->forget_mappings();
    }
  }
}

void Processor::invalidate_code_everywhere(std::optional<std::uint64_t> page) {
  for (Processor* processor : cluster_.processors()) {
    processor->invalidate_code(page);
    if (processor != this) {
      processor->synchronize_context();
    }
    if (processor->activity == Activity::spinning) {  // Its branch may have been patched.
      processor->wake(timeline_.cycles());
      timeline_.forget_horizon();
    }
  }
}

void Processor::synchronize_context() {
  if (invalidated_code_.empty()) {
    return;
  }
  for (const auto& context : contexts_) {
    if (context) {
      context->suspect_code(invalidated_code_);
    }
  }
  invalidated_code_ = {};
}

void Processor::watch(std::uint64_t page) {
  for (const auto& context : contexts_) {
    if (context) {
      context->space().watch(page);
    }
  }
}

Outcome Processor::access(const DataAccess& request) {
  const bool is_write = request.operation != Operation::load;
  if (request.address % request.alignment != 0 &&
      bit(context_->space().regime().sctlr, sctlr::kA)) {
    return data_abort({Fault::alignment}, request.address, is_write);
  }
  if (const Watchpoint* hit = log().watchpoint_at(request.address, request.data.size(), is_write);
      hit != nullptr && request.logged) {
    report_watchpoint(*hit);
  }

  // Both pages of an access that crosses are checked before either is touched.
  for (const bool checked : {false, true}) {
    DataAccess part = request;
    for (std::size_t done = 0; done < request.data.size(); done += part.data.size()) {
      part.address = request.address + done;
      part.data = request.data.subspan(
          done, std::min(request.data.size() - done, kPageBytes - page_offset(part.address)));
      const Page* page = nullptr;
      std::optional<Fault> fault = context_->space().resolve(part.address, page);
      if (!fault) {
        fault = page->check(is_write, request.unprivileged);
      }
      if (fault) {
        return data_abort(*fault, part.address, is_write);
      }
      if (Outcome outcome = checked ? access_page(part, *page) : std::nullopt) {
        return outcome;
      }
    }
  }
  return std::nullopt;
}

Outcome Processor::access_page(const DataAccess& request, const Page& page) {
  const bool is_write = request.operation != Operation::load;
  std::uint8_t* const host = is_write ? page.for_write : page.for_read;
  const std::uint64_t offset = page_offset(request.address);
  const bool faults_on_hardware =
      page.mapping.type == MemoryType::device && request.address % request.alignment != 0;
  // A crash report that is being written is not to be buried in warnings.
  if (host != nullptr && faults_on_hardware && !crash_site()) {
    warn("misaligned",
         fmt::format("a misaligned {} {:#x} would take an alignment fault on hardware, because {}",
                     is_write ? "write to" : "read of", request.address,
                     page.mapping.walk_length == 0 ? "the MMU is off" : "it is Device memory"));
  }
  if (host != nullptr && is_write) {
    std::memcpy(host + offset, request.data.data(), request.data.size());
  } else if (host != nullptr) {
    std::memcpy(request.data.data(), host + offset, request.data.size());
  } else if (faults_on_hardware) {
    return data_abort({Fault::alignment}, request.address, is_write);
  } else {
    const Response response =
        shared_.bus.transport({.physical = page.physical + offset,
                               .data = request.data,
                               .is_write = is_write,
                               .secure = page.mapping.secure,
                               .privileged = state.exception_level != 0 && !request.unprivileged,
                               .pc = registers().pc(),
                               .repeats = repeats_last_access(is_write)});
    if (response != Response::okay) {
      return data_abort({Fault::external, 0, response}, request.address, is_write);
    }
  }
  if (is_write) {
    cluster_.note_store(*this, page.physical + offset, request.data.size());
  }
  if (request.logged) {
    log().add_transfer(0, request.operation, request.address, page, request.data.data(),
                       request.data.size(), host == nullptr);
  }
  return std::nullopt;
}

bool Processor::repeats_last_access(bool is_write) {
  if (is_write || at_last_access_.pc != registers().pc()) {
    at_last_access_ = {.pc = registers().pc()};
    return false;
  }
  const Snapshot before = std::exchange(at_last_access_, snapshot());
  return before == at_last_access_;
}

Outcome Processor::fetch(std::uint64_t address, const Page*& page, std::uint32_t& word) {
  if (address % kInstructionBytes != 0) {
    return Exception{.type = ExceptionClass::pc_alignment, .address = address};
  }
  if (const auto fault = context_->space().resolve(address, page)) {
    return instruction_abort(*fault, address);
  }
  if (!page->executable) {
    return instruction_abort({Fault::permission, page->level}, address);
  }
  if (page->host != nullptr) {
    return std::nullopt;
  }
  const Response response =
      shared_.bus.transport({.physical = page->physical + page_offset(address),
                             .data = {reinterpret_cast<std::uint8_t*>(&word), sizeof word},
                             .secure = page->mapping.secure,
                             .privileged = state.exception_level != 0,
                             .pc = address});
  if (response != Response::okay) {
    return instruction_abort({Fault::external, 0, response}, address);
  }
  return std::nullopt;
}

bool Processor::debug_access(std::uint64_t address, std::span<std::uint8_t> data, bool is_write) {
  if (is_write) {
    for (Processor* processor : cluster_.processors()) {
      processor->invalidate_code();
      processor->synchronize_context();
    }
  }
  while (!data.empty()) {
    const std::size_t size = std::min(data.size(), kPageBytes - page_offset(address));
    Translation page;
    if (context_->space().walk(state.regime(state.exception_level), address,
                               AddressSpace::Walk::debug, page)) {
      return false;
    }
    const auto succeeds_as = [&](bool secure) {
      return shared_.bus.debug({.physical = page.physical + page_offset(address),
                                .data = data.first(size),
                                .is_write = is_write,
                                .secure = secure}) == Response::okay;
    };
    if (!succeeds_as(page.mapping.secure) && !succeeds_as(!page.mapping.secure)) {
      return false;
    }
    address += size;
    data = data.subspan(size);
  }
  return true;
}

void Processor::report_watchpoint(const Watchpoint& watchpoint) {
  log().watchpoints = nullptr;
  debugger->stopped(
      {.reason = Debugger::Reason::watchpoint, .watchpoint = watchpoint, .core = index()});
}

void Processor::exit(int status) {
  activity = Activity::ended;
  timeline_.synchronize();
  probe_.firmware_exit(timeline_.time(), status);
}

void Processor::fail(Status status, const std::string& cause, std::uint64_t pc) {
  activity = Activity::ended;
  timeline_.synchronize();
  timeline_.forget_horizon();
  if (debugger != nullptr) {
    registers().set_pc(pc);
    debugger->stopped({.reason = Debugger::Reason::failure, .cause = cause, .core = index()});
  }
  probe_.failure(status, {.time = timeline_.time(), .device = name_, .cause = cause, .pc = pc});
}

void Processor::warn(const std::string& kind, const std::string& cause) {
  probe_.warning({.time = timeline_.time(),
                  .device = name_,
                  .cause = cause,
                  .pc = registers().pc(),
                  .kind = kind});
}

}  // namespace edgevp::cpu
