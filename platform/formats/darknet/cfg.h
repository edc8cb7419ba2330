#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "platform/formats/text.h"
#include "sw/plan/network.h"

namespace edgevp::formats {

/// What a cfg file says about a layer that the firmware need not know.
struct LayerSource {
  uint64_t line = 0;              ///< Of its heading; zero in a file that has no lines.
  bool dont_load_scales = false;  ///< A weights file holds no batch-norm arrays for it.
  std::string name;               ///< By which the command line may call it.
  std::string type;
};

/// A Darknet network description.
struct Cfg {
  plan::Network network;  ///< Resolved: every layer has its shapes.
  std::string file;
  uint64_t net_line = 0;
  std::vector<LayerSource> layers;

  /// Throws the refusal, if it has a reason, as an InputError: `lenet.cfg:31: layer 4 (...): ...`.
  void check(const plan::Refusal& refusal) const;
};

/// Throws InputError, with file, line and cause, for a malformed or unsupported network.
Cfg read_cfg(const std::filesystem::path& path, Notices& notices);

}  // namespace edgevp::formats
