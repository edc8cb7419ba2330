#include "sw/boot/exceptions.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include <cstddef>
#include <utility>

#include "sw/boot/monitor_port.h"
#include "sw/boot/streams.h"

extern "C" {
bool edgevp_probe_read(std::uintptr_t address, std::uint32_t* value);
void edgevp_probe_failed();
extern char __stack_bottom[];
}

namespace edgevp::boot {
namespace {

static_assert(offsetof(ExceptionFrame, vectors) == 288, "vectors.S knows this layout");

constexpr int kCrashStatus = 3;
constexpr std::uint64_t kOverflowReach = 64 << 20;  // how far below the stack a frame may fall

ExceptionHandler handlers[4];
bool is_crashing;

bool is_instruction_abort(unsigned exception_class) {
  return exception_class == 0x20 || exception_class == 0x21;
}

const char* abort_cause(std::uint64_t esr) {
  const unsigned code = esr & 0x3f;
  constexpr const char* kWalkFaults[] = {"address size fault", "translation fault",
                                         "access flag fault", "permission fault"};
  if (code < 0x10) {
    return kWalkFaults[code / 4];
  }
  if (code == 0x21) {
    return "alignment fault";
  }
  return code == 0x10 ? "external abort" : "external abort on a table walk";
}

const char* class_name(unsigned exception_class) {
  switch (exception_class) {
    case 0x00:
      return "undefined instruction";
    case 0x07:
      return "floating point is disabled";
    case 0x15:
      return "SVC without a handler";
    case 0x18:
      return "trapped system register access";
    case 0x22:
      return "misaligned PC";
    case 0x26:
      return "misaligned stack pointer";
    case 0x2f:
      return "system error";
    case 0x3c:
      return "breakpoint instruction or trap";
    default:
      return "unexpected exception";
  }
}

[[noreturn]] void end_with(std::uint64_t pc, const char* cause) {
  if (!std::exchange(is_crashing, true)) {
    flush_streams();
    if (!monitor_command(abi::monitor::Command::fault, cause, pc)) {
      fprintf(stderr, "crash at PC 0x%" PRIx64 ": %s\n", pc, cause);
    }
  }
  _exit(kCrashStatus);
}

}  // namespace

ExceptionHandler set_exception_handler(Exception kind, ExceptionHandler handler) {
  return std::exchange(handlers[static_cast<unsigned>(kind)], handler);
}

std::optional<std::uint32_t> try_read32(std::uintptr_t address) {
  std::uint32_t value = 0;
  return edgevp_probe_read(address, &value) ? std::optional(value) : std::nullopt;
}

void crash(std::uint64_t pc, std::uint64_t esr, std::uint64_t far) {
  const unsigned exception_class = esr >> 26 & 0x3f;
  const bool is_data = exception_class == 0x24 || exception_class == 0x25;
  char cause[160];
  if (is_data || is_instruction_abort(exception_class)) {
    const char* access = !is_data ? "fetch from" : (esr & 1 << 6) != 0 ? "write to" : "read of";
    const auto stack = reinterpret_cast<std::uintptr_t>(__stack_bottom);
    const bool overflow = is_data && far < stack && stack - far < kOverflowReach;
    snprintf(cause, sizeof cause, "%s%s abort: %s on %s 0x%" PRIx64 " (ESR 0x%" PRIx64 ")",
             overflow ? "stack overflow: " : "", is_data ? "data" : "instruction", abort_cause(esr),
             access, far, esr);
  } else {
    snprintf(cause, sizeof cause, "%s (ESR 0x%" PRIx64 ")", class_name(exception_class), esr);
  }
  end_with(pc, cause);
}

extern "C" [[noreturn]] void edgevp_crash(std::uint64_t pc, std::uint64_t esr, std::uint64_t far) {
  crash(pc, esr, far);
}

extern "C" void edgevp_handle_exception(ExceptionFrame& frame, Exception kind) {
  if (kind == Exception::synchronous &&
      frame.pc == reinterpret_cast<std::uintptr_t>(edgevp_probe_read)) {
    frame.pc = reinterpret_cast<std::uintptr_t>(edgevp_probe_failed);
    return;
  }
  const ExceptionHandler handler = handlers[static_cast<unsigned>(kind)];
  if (handler != nullptr && handler(frame)) {
    return;
  }
  if (kind == Exception::irq || kind == Exception::fiq) {
    end_with(frame.pc, "interrupt without a handler");
  }
  // After a call through a bad pointer, the PC names no code, but the link register does.
  const std::uint64_t link = frame.x[30];
  const bool has_left_the_code = link != frame.pc && is_instruction_abort(frame.exception_class());
  crash(has_left_the_code ? link - 4 : frame.pc, frame.esr, frame.far);
}

}  // namespace edgevp::boot
