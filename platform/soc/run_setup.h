#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace edgevp::soc {

enum class TimingMode { off, fast, detailed };
inline constexpr std::array kTimingModes{"off", "fast", "detailed"};

constexpr const char* name(TimingMode mode) {
  return kTimingModes.at(static_cast<std::size_t>(mode));
}

/// Each level includes those before it.
enum class TraceLevel { none, devices, memory, all };

/// What a run asks of the board, apart from its hardware.
struct RunSetup {
  TimingMode timing = TimingMode::fast;
  TraceLevel trace = TraceLevel::none;
  std::uint64_t entry = 0;             ///< Where the core starts.
  unsigned start_el = 3;               ///< 3, or 1 for non-secure EL1.
  std::vector<std::string> arguments;  ///< The firmware's argv, its name first.
  bool exact_nans = true;           ///< Firmware that never looks inside a NaN runs faster without.
  std::filesystem::path dir = ".";  ///< The folder whose files the firmware may open.
  bool reads_standard_input = false;  ///< Whether our standard input is the firmware's.
  /// The devices that the firmware will use, by name, if the job knows.
  std::optional<std::set<std::string>> devices_in_use;
  /// The guest has much code, uses the whole address space, and takes its input at a prompt.
  bool is_operating_system = false;
  bool boot_flash_is_secure = true;
};

}  // namespace edgevp::soc
