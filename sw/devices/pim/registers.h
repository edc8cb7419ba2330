/// Registers of the PIM controller. What a kernel sees is in pim_bank.h.
#pragma once

#include <cstdint>

#include "sw/devices/pim/bank.h"

namespace edgevp::abi::pim {

inline constexpr std::uint32_t kId = 0x00;         ///< Reads kIdValue.
inline constexpr std::uint32_t kBanks = 0x04;      ///< How many there are.
inline constexpr std::uint32_t kControl = 0x08;    ///< control::
inline constexpr std::uint32_t kBusy = 0x0C;       ///< 1 while a command is under way.
inline constexpr std::uint32_t kError = 0x10;      ///< The last command's Error.
inline constexpr std::uint32_t kInterrupt = 0x14;  ///< interrupt::; writing a one clears it.

// A command and its operands. FIRST and COUNT select banks.
inline constexpr std::uint32_t kFirst = 0x20;
inline constexpr std::uint32_t kCount = 0x24;
inline constexpr std::uint32_t kBankAddress = 0x28;
inline constexpr std::uint32_t kBytes = 0x2C;
inline constexpr std::uint32_t kHostAddress = 0x30;  ///< 64 bits.
inline constexpr std::uint32_t kCommand = 0x38;

// About the selected banks.
inline constexpr std::uint32_t kRunning =
    0x40;  ///< How many belong to a launch that has not ended.
inline constexpr std::uint32_t kFaulted = 0x44;  ///< The lowest that faulted, or kNoBank.

// About the last run of bank FIRST; zero while it runs.
inline constexpr std::uint32_t kFault = 0x50;
inline constexpr std::uint32_t kFaultTasklet = 0x54;
inline constexpr std::uint32_t kFaultPc = 0x58;
inline constexpr std::uint32_t kLogBytes = 0x5C;
inline constexpr std::uint32_t kCycles = 0x60;  ///< 64 bits.

inline constexpr std::uint32_t kIdValue = 0x5049'0001;  ///< "PI", version 1.
inline constexpr std::uint32_t kNoBank = 0xFFFF'FFFF;
inline constexpr std::uint32_t kMaxBanks = 4096;
inline constexpr std::uint32_t kBanksPerRank = 64;
inline constexpr std::uint32_t kMaxLogBytes = 1 << 20;

/// What the offset and length of a transfer must be multiples of.
inline constexpr std::uint32_t kWramTransferUnit = 4;
inline constexpr std::uint32_t kMramTransferUnit = 8;

namespace control {
inline constexpr std::uint32_t kEnableInterrupt = 1U << 0;
/// A fault in a kernel launched with this bit set ends the simulation.
inline constexpr std::uint32_t kStopOnFault = 1U << 1;
}  // namespace control

namespace interrupt {
inline constexpr std::uint32_t kCommandDone = 1U << 0;
inline constexpr std::uint32_t kLaunchDone = 1U << 1;
}  // namespace interrupt

/// For `scatter` and `gather`, HOST_ADDRESS is that of a table with a 64-bit address for each
/// selected bank, or 0 to leave the bank out.
enum class Command : std::uint32_t {
  load = 1,       ///< Loads the kernel file of BYTES at HOST_ADDRESS.
  scatter = 2,    ///< Copies BYTES from each bank's buffer to its BANK_ADDRESS.
  gather = 3,     ///< The reverse.
  broadcast = 4,  ///< Copies BYTES at HOST_ADDRESS to every bank's BANK_ADDRESS.
  launch = 5,     ///< Is done when the banks have started; kLaunchDone follows when all have ended.
  read_log = 6,   ///< Copies at most BYTES of bank FIRST's log to HOST_ADDRESS.
  reset = 7,      ///< Returns the banks to their state at power-on.
};

enum class Error : std::uint32_t {
  none,
  bad_command,
  bad_selection,  ///< No bank, or one that does not exist.
  bank_running,
  no_kernel,
  bad_kernel,
  bad_range,  ///< Outside WRAM and MRAM, or misaligned.
  bus,        ///< The bus refused an access to the host's memory.
};

/// The first four are numbered as on a DPU.
enum class Fault : std::uint32_t {
  none = 0,
  heap_full = PIM_FAULT_HEAP_FULL,
  divide_by_zero = 2,
  assertion = PIM_FAULT_ASSERT,
  halt = PIM_FAULT_HALT,
  dma = 16,
  memory,
  stack_overflow,
  instruction,
  deadlock,
};

constexpr const char* name(Fault fault) {
  switch (fault) {
    case Fault::heap_full:
      return "a full heap";
    case Fault::divide_by_zero:
      return "a division by zero";
    case Fault::assertion:
      return "a failed assertion";
    case Fault::halt:
      return "a halt";
    case Fault::dma:
      return "a bad DMA";
    case Fault::memory:
      return "a bad memory access";
    case Fault::stack_overflow:
      return "a stack overflow";
    case Fault::instruction:
      return "a bad instruction";
    case Fault::deadlock:
      return "a deadlock";
    default:
      return "no fault";
  }
}

}  // namespace edgevp::abi::pim
