#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "platform/formats/darknet/cfg.h"
#include "platform/formats/dataset.h"
#include "platform/jobs/simulation_options.h"
#include "platform/soc/target.h"

namespace edgevp::jobs {

inline constexpr std::uint64_t kDefaultSeed = 1;

/// A network and where its layers run.
struct NetworkChoice {
  std::filesystem::path cfg;
  std::optional<std::uint32_t> batch;  ///< In place of the cfg's.
  std::vector<std::string> places;     ///< LAYERS=DEVICE.
};

/// What `train` and `eval` have in common.
struct NetworkRequest {
  SimulationOptions simulation;
  NetworkChoice network;
  formats::DataRequest data;
  std::filesystem::path weights;  ///< Empty to draw them.
};

struct PlacedNetwork : formats::Cfg {
  plan::Placement placement{};

  /// Both throw InputError, with the layer's line, if the network cannot take the change.
  void set_batch(std::uint32_t samples_per_step);
  void place(const plan::Placement& devices);

  std::vector<plan::Device> devices() const { return soc::devices_in_use(network, placement); }
  soc::Assignment share(plan::Device device, bool training,
                        const soc::Parameters& parameters) const {
    return {network, placement, device, training, parameters};
  }
};

/// Reads the cfg, shows its notices and checks the placement. Throws InputError.
PlacedNetwork read_network(const NetworkChoice& choice);

/// The DRAM that the firmware and the network take, without the data.
std::uint64_t dram_bytes(const PlacedNetwork& placed, bool training);

/// Throws InputError unless the hardware can take the network. Returns the end of the DRAM that
/// the firmware may use.
std::uint64_t check_fit(const PlacedNetwork& placed, bool training,
                        const soc::Parameters& parameters);

}  // namespace edgevp::jobs
