#include "sw/devices/fp16/driver/program.h"

#include <algorithm>

#include "sw/devices/fp16/driver/core_share.h"
#include "sw/drivers/cache.h"
#include "sw/drivers/monitor.h"

namespace edgevp::drivers::fp16 {
namespace {

template <typename Elements>
auto& next_free(Elements& elements, std::size_t& count, const char* what) {
  if (count == elements.size()) {
    monitor::fail("an FP16 program has room for only %zu %s", elements.size(), what);
  }
  return elements[count++];
}

}  // namespace

void Program::add_input(const void* memory, std::size_t bytes) {
  next_free(inputs_, input_count_, "inputs") = {static_cast<const std::byte*>(memory), bytes};
}

void Program::add_output(void* memory, std::size_t bytes) {
  next_free(outputs_, output_count_, "outputs") = {static_cast<std::byte*>(memory), bytes};
}

void Program::add(const abi::fp16::Descriptor& operation) {
  Slot& slot = next_free(slots_, slot_count_, "operations");
  slot.whole = operation;
  if (is_shared(slot)) {
    scratch_bytes_ = std::max(scratch_bytes_, gather_bytes(operation));
  }
  linked_ = false;
}

void Program::clear() {
  slot_count_ = input_count_ = output_count_ = scratch_bytes_ = 0;
}

Outcome Program::dispatch(void* scratch) {
  if (scratch == nullptr && scratch_bytes_ != 0) {
    monitor::fail("the FP16 engine has no gather unit, so the program needs %zu bytes of scratch",
                  scratch_bytes_);
  }
  if (!linked_ || scratch != scratch_) {
    scratch_ = static_cast<std::byte*>(scratch);
    link();
  }
  for (const std::span input : std::span(inputs_).first(input_count_)) {
    cache::clean(input.data(), input.size());
  }
  for (const std::span output : std::span(outputs_).first(output_count_)) {
    cache::flush(output.data(), output.size());
  }
  const Outcome outcome = run_chains();
  // The core may have fetched lines ahead while the engine was writing them.
  for (const std::span output : std::span(outputs_).first(output_count_)) {
    cache::invalidate(output.data(), output.size());
  }
  return outcome;
}

bool Program::is_shared(const Slot& slot) const {
  return !engine_.has_gather_unit() && needs_gather_unit(slot.whole);
}

bool Program::core_goes_before(const Slot& slot) const {
  return is_shared(slot) && !is_windowed(slot.whole.c);
}

bool Program::core_goes_after(const Slot& slot) const {
  return is_shared(slot) && is_windowed(slot.whole.c);
}

/// A chain runs until the core has something to do.
void Program::link() {
  for (std::size_t i = 0; i < slot_count_; ++i) {
    Slot& slot = slots_[i];
    slot.for_engine = is_shared(slot) ? engine_share(slot.whole, scratch_) : slot.whole;
    const bool ends_chain =
        i + 1 == slot_count_ || core_goes_after(slot) || core_goes_before(slots_[i + 1]);
    slot.for_engine.next = ends_chain ? 0 : bus_address(&slots_[i + 1].for_engine);
  }
  cache::clean(slots_.data(), slot_count_ * sizeof(Slot));
  linked_ = true;
}

Outcome Program::run_chains() {
  constexpr Outcome kBadWindows{.error = abi::fp16::Error::windows};
  Outcome outcome;
  for (std::size_t next = 0; next < slot_count_ && outcome.completed();) {
    const Slot& first = slots_[next];
    while (slots_[next].for_engine.next != 0) {
      ++next;
    }
    const Slot& last = slots_[next++];

    if (core_goes_before(first) && !gather_on_core(first.whole, scratch_)) {
      return kBadWindows;
    }
    if (core_goes_after(last)) {
      cache::flush(scratch_, gather_bytes(last.whole));
    }
    const std::uint32_t earlier_overflows = outcome.overflows;
    outcome = engine_.run(&first.for_engine);
    outcome.overflows += earlier_overflows;
    if (outcome.completed() && core_goes_after(last) && !fold_on_core(last.whole, scratch_)) {
      return kBadWindows;
    }
  }
  return outcome;
}

}  // namespace edgevp::drivers::fp16
