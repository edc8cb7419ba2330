#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platform/formats/darknet/weights.h"
#include "platform/formats/dataset.h"
#include "platform/formats/onnx/model.h"
#include "platform/jobs/network/recipe.h"
#include "platform/jobs/simulation_options.h"
#include "platform/soc/target.h"

namespace edgevp::jobs {

inline constexpr std::uint64_t kDefaultSeed = 1;

/// A network, where its layers run, and how it is trained.
struct NetworkChoice {
  std::filesystem::path cfg;           ///< Or an ONNX model.
  std::optional<std::uint32_t> batch;  ///< In place of the cfg's.
  std::vector<std::string> places;     ///< LAYERS=DEVICE.
  /// Each of these devices in turn gets the layers that it takes and that are still free.
  std::vector<std::string> prefers;
  RecipeChoice recipe;
};

/// What `train` and `eval` have in common.
struct NetworkRequest {
  SimulationOptions simulation;
  NetworkChoice network;
  formats::DataRequest data;
  std::filesystem::path weights;  ///< Empty to draw them, or to take an ONNX model's own.

  /// The file that the weights come from, if any.
  std::filesystem::path weights_file() const {
    return weights.empty() && formats::is_onnx_file(network.cfg) ? network.cfg : weights;
  }
};

/// Of one layer. A tied array counts for its first layer, and an absent bias not at all.
struct ParameterCounts {
  std::uint64_t trained = 0;
  std::uint64_t frozen = 0;
  std::uint64_t statistics = 0;
};

struct PlacedNetwork : formats::Cfg {
  plan::Placement placement{};
  NetworkChoice choice;
  /// Null for a Darknet file. `network` is the model's with a loss after it.
  std::shared_ptr<const formats::OnnxModel> model;

  /// Both throw InputError, with the layer's line, if the network cannot take the change.
  void set_batch(std::uint32_t samples_per_step);
  void place(const plan::Placement& devices);

  /// Loads samples for the network. Throws InputError.
  formats::Dataset load_data(formats::DataRequest request, const formats::Prior& prior = {}) const;
  /// Gives an ONNX model the loss that its data calls for, unless one was chosen.
  void fit_loss(const formats::Dataset& data);
  /// From a .weights file, or for an ONNX model from another with the same layers.
  formats::Weights read_weights(const std::filesystem::path& path, bool training,
                                formats::Notices& notices) const;

  std::vector<std::string> layer_names() const;
  /// -1 stands for the network's input.
  std::vector<int> sources_of(std::uint32_t index) const;
  ParameterCounts count_parameters(std::uint32_t index) const;
  std::vector<plan::Device> devices() const { return soc::devices_in_use(network, placement); }
  soc::Assignment share(plan::Device device, bool training,
                        const soc::Parameters& parameters) const {
    return {network, placement, device, training, parameters};
  }
};

/// Reads the file, shows its notices and checks the placement. Throws InputError.
PlacedNetwork read_network(const NetworkChoice& choice);

/// The DRAM that the firmware and the network take, without the data.
std::uint64_t dram_bytes(const PlacedNetwork& placed, bool training);

/// Throws InputError unless the hardware can take the network. Returns the end of the DRAM that
/// the firmware may use.
std::uint64_t check_fit(const PlacedNetwork& placed, bool training,
                        const soc::Parameters& parameters);

}  // namespace edgevp::jobs
