#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace edgevp {

/// Why a transaction exists.
enum class AccessKind : std::uint8_t {
  single,      ///< A register access, or a load or store that bypasses the caches.
  burst,       ///< A bus master moving data.
  line_fill,   ///< The core's caches fetching a line.
  write_back,  ///< The core's caches evicting or cleaning a line.
  table_walk,  ///< The MMU reading a descriptor.
  cached,      ///< A load or store served by the caches; it is reported but is on no bus.
  estimated,   ///< The core's extrapolated traffic between timing samples; it carries no data.
};

/// Who makes an access, and with what rights.
struct Origin {
  std::string_view initiator;     ///< Its name, which must outlive the simulation.
  std::uint8_t initiator_id = 0;  ///< Its non-secure access ID (NSAID), 0 to 15.
  bool secure = false;
  bool privileged = true;
  AccessKind kind = AccessKind::single;
  std::optional<std::uint64_t> pc;   ///< The core's instruction, if one caused the access.
  std::optional<std::uint8_t> core;  ///< Which of the cores, if it is one.
  /// The core's registers are as they were at its last access, which was this same read. So it
  /// waits in a loop that only another answer can end.
  bool repeats = false;
};

}  // namespace edgevp
