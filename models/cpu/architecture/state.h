#pragma once

#include <array>
#include <cstdint>

#include "models/cpu/architecture/bits.h"
#include "models/cpu/architecture/mmu.h"

namespace edgevp::cpu {

/// Bit numbers in SCR_EL3.
namespace scr {
inline constexpr unsigned kNs = 0;
inline constexpr unsigned kIrq = 1;
inline constexpr unsigned kFiq = 2;
inline constexpr unsigned kEa = 3;
inline constexpr unsigned kSmd = 7;
inline constexpr unsigned kSif = 9;
inline constexpr unsigned kRw = 10;
inline constexpr unsigned kSt = 11;
inline constexpr unsigned kTwi = 12;
inline constexpr unsigned kTwe = 13;
}  // namespace scr

/// Bit numbers in DAIF and SPSR.
namespace pstate {
inline constexpr unsigned kF = 6;
inline constexpr unsigned kI = 7;
inline constexpr unsigned kIl = 20;
inline constexpr std::uint64_t kDaifMask = 0x3C0;
inline constexpr std::uint64_t kNzcvMask = 0xF000'0000;
}  // namespace pstate

/// The privileged state that the engines know nothing of.
struct State {
  /// The registers that EL1 and EL3 each have.
  struct Bank {
    std::uint64_t sctlr = 0x00C5'0838;
    std::uint64_t tcr = 0;
    std::uint64_t ttbr0 = 0;
    std::uint64_t ttbr1 = 0;
    std::uint64_t mair = 0;
    std::uint64_t vbar = 0;
    std::uint64_t elr = 0;
    std::uint64_t spsr = 0;
    std::uint64_t esr = 0;
    std::uint64_t far = 0;
  };

  unsigned exception_level = 3;
  bool own_stack = true;  ///< SPSel
  bool illegal = false;   ///< PSTATE.IL
  std::uint64_t daif = pstate::kDaifMask;
  /// By exception level. The one in use is out of date: the engine has it.
  std::array<std::uint64_t, 4> stack_pointers{};
  Bank el1;
  Bank el3;
  std::uint64_t scr = 0;
  std::uint64_t cpacr = 0;
  std::uint64_t cptr = 0;
  std::uint64_t par = 0;
  std::uint64_t thread_pointer = 0;
  bool event = false;
  std::optional<std::uint64_t> exclusive;  ///< The address in the local monitor.
  std::uint64_t exclusive_physical = 0;

  Bank& bank(unsigned level) { return level == 3 ? el3 : el1; }
  const Bank& bank(unsigned level) const { return level == 3 ? el3 : el1; }
  bool is_secure(unsigned level) const { return level == 3 || !bit(scr, scr::kNs); }
  bool is_secure() const { return is_secure(exception_level); }
  unsigned stack_index() const { return own_stack ? exception_level : 0; }

  Regime regime(unsigned level) const {
    const Bank& registers = bank(level);
    return {.exception_level = level,
            .secure = is_secure(level),
            .secure_fetch_only = bit(scr, scr::kSif),
            .sctlr = registers.sctlr,
            .tcr = registers.tcr,
            .ttbr0 = registers.ttbr0,
            .ttbr1 = registers.ttbr1,
            .mair = registers.mair};
  }

  /// The exception that a floating-point instruction takes now, if any.
  Outcome fp_trap() const {
    const auto enable = field(cpacr, 21, 20);
    const bool to_el1 =
        exception_level == 0 ? enable != 3 : exception_level == 1 && enable % 2 == 0;
    if (!to_el1 && !bit(cptr, 10)) {
      return std::nullopt;
    }
    return Exception{
        .type = ExceptionClass::fp_access, .syndrome = kConditionAlways, .to_el3 = !to_el1};
  }
};

}  // namespace edgevp::cpu
