#include "models/cpu/architecture/exception.h"

#include <fmt/core.h>

#include "models/cpu/architecture/bits.h"

namespace edgevp::cpu {
namespace {

constexpr unsigned kWriteNotRead = 6;

std::uint32_t abort_syndrome(Fault fault) {
  // The Cortex-A53 sets EA for SLVERR and clears it for DECERR, with which a TZC refuses too.
  return fault.status() | flag(fault.response == Response::slave_error, 9);
}

const char* describe(Response response) {
  switch (response) {
    case Response::decode_error:
      return "nothing is mapped there";
    case Response::denied:
      return "refused for its security state";
    default:
      return "the device refused it";
  }
}

std::string describe(Fault fault) {
  switch (fault.kind) {
    case Fault::address_size:
      return fmt::format("level {} address size fault", fault.level);
    case Fault::translation:
      return fmt::format("level {} translation fault", fault.level);
    case Fault::access_flag:
      return fmt::format("level {} access flag fault", fault.level);
    case Fault::permission:
      return fmt::format("level {} permission fault", fault.level);
    case Fault::external:
      return fmt::format("external abort ({})", describe(fault.response));
    case Fault::external_on_walk:
      return fmt::format("external abort on the level {} table ({})", fault.level,
                         describe(fault.response));
    default:
      return "alignment fault";
  }
}

}  // namespace

Exception data_abort(Fault fault, std::uint64_t address, bool is_write) {
  return {
      .type = ExceptionClass::data_abort,
      .syndrome = static_cast<std::uint32_t>(abort_syndrome(fault) | flag(is_write, kWriteNotRead)),
      .address = address,
      .fault = fault};
}

Exception instruction_abort(Fault fault, std::uint64_t address) {
  return {.type = ExceptionClass::instruction_abort,
          .syndrome = abort_syndrome(fault),
          .address = address,
          .fault = fault};
}

std::string describe(const Exception& exception) {
  const std::uint64_t address = exception.address.value_or(0);
  if (exception.fault && exception.type == ExceptionClass::data_abort) {
    return fmt::format("data abort: {} {:#x}, {}",
                       bit(exception.syndrome, kWriteNotRead) ? "write to" : "read of", address,
                       describe(*exception.fault));
  }
  if (exception.fault) {
    return fmt::format("instruction abort: fetch from {:#x}, {}", address,
                       describe(*exception.fault));
  }
  switch (exception.type) {
    case ExceptionClass::wait:
      return "trapped WFI or WFE";
    case ExceptionClass::fp_access:
      return fmt::format("floating-point or SIMD instruction while {} disables them",
                         exception.to_el3 ? "CPTR_EL3" : "CPACR_EL1");
    case ExceptionClass::illegal_state:
      return "illegal exception return";
    case ExceptionClass::svc:
      return fmt::format("SVC #{:#x}", exception.syndrome);
    case ExceptionClass::smc:
      return fmt::format("SMC #{:#x}", exception.syndrome);
    case ExceptionClass::brk:
      return fmt::format("BRK #{:#x}", exception.syndrome);
    case ExceptionClass::system_access:
      return fmt::format("trapped system instruction {:#010x}", exception.word);
    case ExceptionClass::pc_alignment:
      return fmt::format("misaligned PC {:#x}", address);
    default:
      return fmt::format("undefined instruction {:#010x}", exception.word);
  }
}

}  // namespace edgevp::cpu
