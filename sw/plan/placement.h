#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>

#include "sw/plan/network.h"

/// Which device executes which layer.
namespace edgevp::plan {

/// A device's place in the job's table of devices, which gives its name. The numbers of the first
/// five are released, so the table always begins with them; a user's devices follow.
enum class Device : uint8_t { cpu, secure, fp16, gradient, pim };
inline constexpr uint32_t kDeviceCount = 5;
inline constexpr uint32_t kMaxDevices = 16;

/// The device of each layer; all `cpu` when value-initialised.
using Placement = std::array<Device, kMaxLayers>;

/// Some layers of a network, by index. It has room for `kNetworkInput`.
using LayerSet = std::bitset<kMaxLayers + 1>;

/// The layers from `first` up to, but not including, `end`.
struct LayerRange {
  uint32_t first = 0;
  uint32_t end = 0;

  constexpr uint32_t count() const { return end - first; }
  constexpr bool contains(uint32_t index) const { return first <= index && index < end; }
  bool operator==(const LayerRange&) const = default;
};

/// What a device takes. The host and the firmware both check it.
struct Rule {
  /// Why it can never take layer `index`, wherever the other layers are; or null.
  const char* (*layer)(const Network& network, uint32_t index) = nullptr;
  /// If set, why it cannot take its layers with the others where they are.
  Refusal (*placement)(const Network& network, const Placement& placement, Device self) = nullptr;

  /// Checks both, for the layers on `self`.
  Refusal check(const Network& network, const Placement& devices, Device self) const;
};

inline constexpr Rule kTakesAll{[](const Network&, uint32_t) -> const char* { return nullptr; }};

/// The layers on a device.
LayerSet layers_on(const Network& network, const Placement& placement, Device device);

/// The longest run of layers that starts at `first` and shares its device.
LayerRange run_from(const Network& network, const Placement& placement, uint32_t first);

/// The first run on `device`, if it has any layer.
std::optional<LayerRange> first_run_on(const Network& network, const Placement& placement,
                                       Device device);

}  // namespace edgevp::plan
