// What the device, its descriptor and its back end agree on.
#pragma once

#include <cstdint>

#include "sw/abi/memory_map.h"
#include "sw/plan/placement.h"

namespace mac {

inline constexpr edgevp::abi::Region kRegion{edgevp::abi::map::kUserDevices.base, 0x1000};
inline constexpr unsigned kInterrupt = edgevp::abi::irq::kFirstUser;

/// The registers from offset 0. The device computes, in FP32 and in the order of k,
///
///     c[row x columns + column] (+)= sum of a[row x a_row + k x a_step] x b[k x columns + column]
///
/// Subnormal numbers count as zero.
struct Product {
  std::uint32_t a, b, c;  ///< Addresses.
  std::uint32_t rows, columns, depth;
  std::uint32_t a_row, a_step;
  std::uint32_t accumulates;
};

/// Writing 1 starts the product, whose end raises the interrupt. Writing 0 lowers that.
inline constexpr std::uint32_t kRun = sizeof(Product);

inline constexpr edgevp::plan::Rule kRule{
    [](const edgevp::plan::Network& network, std::uint32_t index) -> const char* {
      return network.layers[index].kind == edgevp::plan::LayerKind::connected
                 ? nullptr
                 : "mac takes only connected layers";
    }};

}  // namespace mac
