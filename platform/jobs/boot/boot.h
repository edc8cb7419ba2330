#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "platform/jobs/run/run.h"

namespace edgevp::jobs {

/// It has a `kernel` or a `bios`, and no `firmware`.
struct BootRequest : RunRequest {
  std::filesystem::path kernel;
  std::filesystem::path initrd;
  std::optional<std::string> command_line;
  std::filesystem::path bios;
  /// 3, or 1 above our PSCI firmware. Without it, U-Boot gets 1 and any other image 3.
  std::optional<unsigned> bios_level;
  std::filesystem::path device_tree;
};

/// Boots an operating system, or what is in the boot flash.
Outcome boot(const BootRequest& request);

}  // namespace edgevp::jobs
