#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/common/probe.h"

namespace edgevp::cpu {

/// ESR's EC field. The aborts have the value for a lower exception level; entry adds one otherwise.
enum class ExceptionClass : std::uint8_t {
  unknown = 0x00,
  wait = 0x01,
  fp_access = 0x07,
  illegal_state = 0x0E,
  svc = 0x15,
  smc = 0x17,
  system_access = 0x18,
  instruction_abort = 0x20,
  pc_alignment = 0x22,
  data_abort = 0x24,
  brk = 0x3C,
};

/// Why an access failed: an abort's status code, and the bus's answer if it is an external one.
struct Fault {
  /// The kinds up to `permission`, and `external_on_walk`, take a level in their low two bits.
  enum Kind : std::uint8_t {
    address_size = 0x00,
    translation = 0x04,
    access_flag = 0x08,
    permission = 0x0C,
    external = 0x10,
    external_on_walk = 0x14,
    alignment = 0x21,
  };

  Kind kind;
  std::uint8_t level = 0;
  Response response = Response::okay;

  std::uint32_t status() const { return kind | level; }
  bool is_external() const { return response != Response::okay; }
};

/// The syndrome of a trapped instruction that has no condition.
inline constexpr std::uint32_t kConditionAlways = 0x1E0'0000;

/// A synchronous exception.
struct Exception {
  ExceptionClass type = ExceptionClass::unknown;
  std::uint32_t syndrome = 0;            ///< ESR's ISS field.
  std::optional<std::uint64_t> address;  ///< For FAR.
  std::optional<Fault> fault;
  bool to_el3 = false;
  std::uint32_t word = 0;  ///< The instruction, for reports.

  /// SVC and SMC complete, and return to the next instruction.
  bool is_call() const { return type == ExceptionClass::svc || type == ExceptionClass::smc; }
};

/// What an instruction ends in; nothing if it completed.
using Outcome = std::optional<Exception>;

Exception data_abort(Fault fault, std::uint64_t address, bool is_write);
Exception instruction_abort(Fault fault, std::uint64_t address);

/// The cause in words, such as "data abort: write to 0x0, level 1 translation fault".
std::string describe(const Exception& exception);

}  // namespace edgevp::cpu
