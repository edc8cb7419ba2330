#include "sw/devices/pim/driver.h"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <utility>
#include <vector>

#include "sw/abi/memory_map.h"
#include "sw/drivers/cache.h"
#include "sw/drivers/monitor.h"
#include "sw/drivers/registers.h"
#include "sw/drivers/wait.h"

namespace edgevp::drivers::pim {
namespace {

namespace regs = abi::pim;
using regs::Command;

constexpr Registers kController{abi::map::kPim.base};

std::array<bool, regs::kMaxBanks> is_allocated;
bool interrupt_is_enabled;

/// A kernel takes as long as it takes; the platform's limits end one that never does.
void sleep_while_set(std::uint32_t offset) {
  for (;;) {
    kController.write(regs::kInterrupt,
                      regs::interrupt::kCommandDone | regs::interrupt::kLaunchDone);
    if (kController.read(offset) == 0) {
      return;
    }
    static_cast<void>(wait_for_interrupt(abi::irq::kPim, kForever));
  }
}

/// The first run of free banks with `wanted` in it, cut to that; failing that, the longest.
Banks find_free(std::uint32_t wanted) {
  Banks best;
  const std::uint32_t total = bank_count();
  for (std::uint32_t index = 0, run = 0; index < total && best.size() < wanted; ++index) {
    run = is_allocated[index] ? 0 : run + 1;
    if (run > best.size()) {
      best = {index + 1 - run, run};
    }
  }
  return best;
}

Result check_transfer(const Variable& variable, std::size_t bytes) {
  if (!variable.exists) {
    return failure(Error::unknown_variable, "the kernel has no variable named %s", variable.name);
  }
  const bool in_wram = variable.address >= PIM_WRAM_BASE;
  const char* name =
      std::strcmp(variable.name, Kernel::kMramHeapName) == 0 ? "the MRAM heap" : variable.name;
  if (bytes > variable.bytes || variable.offset > variable.bytes - bytes) {
    return failure(Error::beyond_variable,
                   "a transfer of %zu bytes at offset %lu does not fit %s, which has %u bytes",
                   bytes, variable.offset, name, variable.bytes);
  }
  const std::uint32_t unit = in_wram ? regs::kWramTransferUnit : regs::kMramTransferUnit;
  if (bytes % unit != 0 || (variable.address + variable.offset) % unit != 0) {
    return failure(Error::misaligned,
                   "a transfer of %zu bytes at offset %lu of %s is misaligned: in %s, address and "
                   "length must be multiples of %u",
                   bytes, variable.offset, name, in_wram ? "WRAM" : "MRAM", unit);
  }
  return {};
}

std::vector<void*> strided(const void* base, std::size_t stride, std::uint32_t count) {
  std::vector<void*> buffers(count);
  for (std::uint32_t index = 0; index < count; ++index) {
    buffers[index] = const_cast<char*>(static_cast<const char*>(base)) + index * stride;
  }
  return buffers;
}

/// Programs often give every bank the same buffer, which needs the work only once.
template <typename Pointer, typename Maintain>
void for_each_buffer(std::span<Pointer> buffers, std::size_t bytes, Maintain maintain) {
  const void* previous = nullptr;
  for (Pointer buffer : buffers) {
    if (buffer != nullptr && buffer != previous) {
      maintain(buffer, bytes);
      previous = buffer;
    }
  }
}

}  // namespace

Result failure(Error error, const char* format, ...) {
  static std::array<char, 512> message;
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message.data(), message.size(), format, arguments);
  va_end(arguments);
  return {error, message.data()};
}

void Result::check() const {
  if (error != Error::none) {
    monitor::fail("PIM: %s", message);
  }
}

Variable Kernel::variable(const char* name) const {
  const auto symbol = image_.find(name);
  if (!symbol || symbol->address >= PIM_WRAM_BASE + PIM_WRAM_BYTES) {
    return {.name = name};
  }
  const bool is_heap = symbol->name == kMramHeapName;
  return {name, true, symbol->address, is_heap ? PIM_MRAM_BYTES - symbol->address : symbol->bytes};
}

std::uint32_t bank_count() {
  return kController.read(regs::kBanks);
}

std::uint32_t available_banks() {
  return find_free(regs::kMaxBanks).size();
}

Result allocate(std::uint32_t count, Banks& banks) {
  const Banks found = find_free(count);
  if (count == 0 || found.size() < count) {
    return failure(Error::allocation,
                   "cannot allocate %u banks: the board has %u (pim.banks), with %u free in a row",
                   count, bank_count(), available_banks());
  }
  std::fill_n(is_allocated.begin() + found.first(), count, true);
  banks = found;
  return {};
}

void release(const Banks& banks) {
  if (banks.size() != 0) {
    banks.command(Command::reset, nullptr, 0).check();
    std::fill_n(is_allocated.begin() + banks.first(), banks.size(), false);
  }
}

void Banks::select() const {
  if (!std::exchange(interrupt_is_enabled, true)) {
    kController.set_bits(regs::kControl, regs::control::kEnableInterrupt);
  }
  kController.write(regs::kFirst, first_);
  kController.write(regs::kCount, count_);
}

void Banks::await_stop() const {
  select();
  sleep_while_set(regs::kRunning);
}

Result Banks::command(Command command, const void* host, std::size_t bytes) const {
  await_stop();
  kController.write64(regs::kHostAddress, bus_address(host));
  kController.write(regs::kBytes, bytes);
  kController.write(regs::kCommand, static_cast<std::uint32_t>(command));
  sleep_while_set(regs::kBusy);
  switch (static_cast<regs::Error>(kController.read(regs::kError))) {
    case regs::Error::none:
      return {};
    case regs::Error::no_kernel:
      return failure(Error::no_kernel, "no kernel has been loaded");
    case regs::Error::bad_kernel:
      return failure(Error::bad_kernel, "the kernel does not fit a bank");
    case regs::Error::bad_range:
      return failure(Error::beyond_variable, "a transfer of %zu bytes leaves the bank's memory",
                     bytes);
    case regs::Error::bus:
      return failure(Error::bad_buffer, "a buffer of %zu bytes is not all in non-secure memory",
                     bytes);
    default:
      return failure(Error::allocation, "there are no %u banks from bank %u: the board has %u",
                     count_, first_, bank_count());
  }
}

Result Banks::transfer(Command command, const Variable& variable, const void* host,
                       std::size_t bytes) const {
  kController.write(regs::kBankAddress, variable.address + variable.offset);
  return bytes == 0 ? Result{} : this->command(command, host, bytes);
}

Result Banks::load(const Kernel& kernel) const {
  const std::span file = kernel.image().bytes();
  if (const char* defect = kernel.image().defect()) {
    return failure(Error::bad_kernel, "the kernel %s", defect);
  }
  cache::clean(file.data(), file.size());
  return command(Command::load, file.data(), file.size());
}

Result Banks::broadcast(const Variable& to, const void* from, std::size_t bytes) const {
  if (const Result checked = check_transfer(to, bytes); !checked) {
    return checked;
  }
  cache::clean(from, bytes);
  return transfer(Command::broadcast, to, from, bytes);
}

Result Banks::scatter(const Variable& to, const void* const* buffers, std::size_t bytes) const {
  if (const Result checked = check_transfer(to, bytes); !checked) {
    return checked;
  }
  const std::span table(buffers, count_);
  for_each_buffer(table, bytes, cache::clean);
  cache::clean(buffers, table.size_bytes());
  return transfer(Command::scatter, to, buffers, bytes);
}

Result Banks::gather(const Variable& from, void* const* buffers, std::size_t bytes) const {
  if (const Result checked = check_transfer(from, bytes); !checked) {
    return checked;
  }
  const std::span table(buffers, count_);
  for_each_buffer(table, bytes, cache::flush);
  cache::clean(buffers, table.size_bytes());
  const Result result = transfer(Command::gather, from, buffers, bytes);
  for_each_buffer(table, bytes, cache::invalidate);
  return result;
}

Result Banks::scatter(const Variable& to, const void* from, std::size_t stride,
                      std::size_t bytes) const {
  return scatter(to, strided(from, stride, count_).data(), bytes);
}

Result Banks::gather(const Variable& from, void* to, std::size_t stride, std::size_t bytes) const {
  return gather(from, strided(to, stride, count_).data(), bytes);
}

Result Banks::launch(OnFault on_fault) const {
  kController.write(regs::kControl,
                    regs::control::kEnableInterrupt |
                        (on_fault == OnFault::end_run ? regs::control::kStopOnFault : 0));
  return command(Command::launch, nullptr, 0);
}

bool Banks::is_running() const {
  select();
  return kController.read(regs::kRunning) != 0;
}

Result Banks::wait() const {
  await_stop();
  const std::uint32_t bank = kController.read(regs::kFaulted);
  if (bank == regs::kNoBank) {
    return {};
  }
  kController.write(regs::kFirst, bank);
  return failure(Error::fault, "bank %u, tasklet %u, stopped at 0x%x with %s", bank,
                 kController.read(regs::kFaultTasklet), kController.read(regs::kFaultPc),
                 name(static_cast<regs::Fault>(kController.read(regs::kFault))));
}

Result Banks::run(OnFault on_fault) const {
  const Result launched = launch(on_fault);
  return launched ? wait() : launched;
}

std::string Banks::log() const {
  await_stop();
  std::string text(kController.read(regs::kLogBytes), '\0');
  if (!text.empty()) {
    cache::flush(text.data(), text.size());
    subset(0).command(Command::read_log, text.data(), text.size()).check();
    cache::invalidate(text.data(), text.size());
  }
  return text;
}

std::uint64_t Banks::cycles() const {
  await_stop();
  return kController.read64(regs::kCycles);
}

}  // namespace edgevp::drivers::pim
