#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "platform/formats/darknet/cfg.h"

/// Darknet's .weights files.
namespace edgevp::formats {

/// The first bytes of a file of sealed weights, which only the secure world can open.
inline constexpr std::string_view kSealedMagic = "EDGEVPSL";

struct Weights {
  std::vector<float> parameters;  ///< The whole network's, in the order of sw/plan/parameters.h.
  uint64_t images_seen = 0;
};

enum class WeightsUse {
  training,    ///< Honours `dontloadscales`, and leaves the layers with `dontload` zero.
  evaluation,  ///< Needs every parameter, so it ignores them.
};

bool is_sealed_file(const std::filesystem::path& path);

/// Throws InputError for a file that is truncated, too long, not finite or of another kind.
Weights read_weights(const std::filesystem::path& path, const Cfg& cfg, WeightsUse use,
                     Notices& notices);

/// The content of a .weights file (version 0.2.0) that gives `parameters` back when it is read.
std::string encode_weights(const plan::Network& network, std::span<const float> parameters,
                           uint64_t images_seen);

}  // namespace edgevp::formats
