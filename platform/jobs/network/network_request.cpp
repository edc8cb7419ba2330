#include "platform/jobs/network/network_request.h"

#include <algorithm>

#include "models/common/error.h"
#include "platform/host/console.h"
#include "platform/host/units.h"
#include "platform/jobs/network/placement.h"
#include "sw/abi/job.h"
#include "sw/abi/memory_map.h"
#include "sw/plan/memory.h"
#include "sw/plan/parameters.h"

namespace edgevp::jobs {
namespace {

constexpr std::uint32_t kUsualBatch = 32;

void append_layer(PlacedNetwork& placed, const plan::Layer& layer, const char* name,
                  const char* type) {
  if (placed.network.layer_count == plan::kMaxLayers) {
    throw InputError("{}: with its loss, the model has over {} layers", placed.file,
                     plan::kMaxLayers);
  }
  placed.network.layers[placed.network.layer_count++] = layer;
  placed.layers.push_back({.name = name, .type = type});
}

/// The model's layers, then its own final softmax if it has one, and the loss.
void take_model(PlacedNetwork& placed) {
  const formats::OnnxModel& model = *placed.model;
  const RecipeChoice& recipe = placed.choice.recipe;
  placed.network = model.network;
  placed.network.schedule = pytorch_schedule(recipe.optimizer.value_or(plan::Optimizer::adam));
  placed.layers.clear();
  for (const formats::OnnxLayer& layer : model.layers) {
    placed.layers.push_back({.name = layer.name, .type = layer.type});
  }
  const auto on_output = [&](plan::Layer layer) {
    layer.repeats = model.network.mixes_samples != 0 ? model.network.batch : 1;
    return layer;
  };
  if (recipe.loss != Loss::mse) {
    append_layer(placed,
                 on_output({.kind = plan::LayerKind::softmax,
                            .keeps_logits = model.ends_in_softmax ? 0U : 1U}),
                 "loss", "cross-entropy");
    return;
  }
  if (model.ends_in_softmax) {
    append_layer(placed, on_output({.kind = plan::LayerKind::distribution}), "softmax", "Softmax");
  }
  append_layer(placed, on_output({.kind = plan::LayerKind::cost, .cost = plan::CostKind::mse}),
               "loss", "mse");
}

/// Puts the chosen loss in the place of the one that ends a cfg file.
void replace_loss(PlacedNetwork& placed, Loss loss) {
  while (placed.network.layer_count > 1 && placed.network.used_layers().back().has_loss()) {
    --placed.network.layer_count;
    placed.layers.pop_back();
  }
  loss == Loss::mse
      ? append_layer(placed, {.kind = plan::LayerKind::cost, .cost = plan::CostKind::mse}, "loss",
                     "mse")
      : append_layer(placed, {.kind = plan::LayerKind::softmax}, "loss", "cross-entropy");
}

void apply_choices(PlacedNetwork& placed) {
  const NetworkChoice& choice = placed.choice;
  plan::Network& network = placed.network;
  override_schedule(choice.recipe, network.schedule);
  network.augmentation = choice.recipe.augmentation.value_or(network.augmentation);
  if ((network.augmentation.flips | network.augmentation.shift) != 0 &&
      network.input.pixels() == 1) {
    throw InputError("--augment needs images, and the input of {} is flat", placed.file);
  }
  for (const std::string& layers : choice.recipe.freeze) {
    try {
      freeze(parse_layers(layers, network, placed.layer_names()), network);
    } catch (const InputError& error) {
      throw InputError("--freeze {}: {}", layers, error.what());
    }
  }
  placed.check(plan::resolve(network));
  placed.place(parse_placement(choice.places, network, placed.layer_names(), choice.prefers));
}

PlacedNetwork read_quietly(const NetworkChoice& choice, formats::Notices& notices) {
  PlacedNetwork placed{{.file = choice.cfg.string()}, {}, choice};
  if (formats::is_onnx_file(choice.cfg)) {
    placed.model = std::make_shared<formats::OnnxModel>(
        choice.cfg, choice.batch.value_or(kUsualBatch), notices);
    take_model(placed);
  } else {
    static_cast<formats::Cfg&>(placed) = formats::read_cfg(choice.cfg, notices);
    if (choice.recipe.loss) {
      replace_loss(placed, *choice.recipe.loss);
    }
    placed.set_batch(choice.batch.value_or(placed.network.samples_per_step()));
  }
  apply_choices(placed);
  return placed;
}

}  // namespace

void PlacedNetwork::set_batch(std::uint32_t samples_per_step) {
  if (model && network.mixes_samples != 0 && samples_per_step != network.samples_per_step()) {
    formats::Notices known;
    choice.batch = samples_per_step;
    *this = read_quietly(choice, known);
    return;
  }
  if (samples_per_step % network.subdivisions != 0) {
    throw InputError("a batch of {} is not a multiple of the cfg's {} subdivisions",
                     samples_per_step, network.subdivisions);
  }
  network.batch = samples_per_step / network.subdivisions;
  check(plan::resolve(network));
}

void PlacedNetwork::place(const plan::Placement& devices) {
  placement = devices;
  check(soc::check_placement(network, placement));
}

formats::Dataset PlacedNetwork::load_data(formats::DataRequest request,
                                          const formats::Prior& prior) const {
  if (!model) {
    return formats::load_dataset(request, network, prior);
  }
  request.sample_shape.assign(model->input_shape.begin(), model->input_shape.end());
  request.channels_last = model->channels_last;
  // Without a softmax at its end, the data alone decides between classes and targets.
  const bool is_open = !choice.recipe.loss && !model->ends_in_softmax;
  return formats::load_dataset(request, is_open ? model->network : network, prior);
}

void PlacedNetwork::fit_loss(const formats::Dataset& data) {
  if (model && !choice.recipe.loss && data.is_regression()) {
    choice.recipe.loss = Loss::mse;
    take_model(*this);
    apply_choices(*this);
  }
}

formats::Weights PlacedNetwork::read_weights(const std::filesystem::path& path, bool training,
                                             formats::Notices& notices) const {
  if (!model && !formats::is_onnx_file(path)) {
    return formats::read_weights(
        path, *this, training ? formats::WeightsUse::training : formats::WeightsUse::evaluation,
        notices);
  }
  if (!model || !formats::is_onnx_file(path)) {
    throw InputError("the weights of {} cannot come from {}, which is of another format", file,
                     path.string());
  }
  formats::Notices known;
  const formats::OnnxModel other =
      path == choice.cfg ? *model : formats::OnnxModel(path, network.samples_per_step(), known);
  const auto size = [](const plan::Layer& layer) {
    return std::tuple(layer.kind, layer.output, plan::parameter_layout(layer).count);
  };
  if (!std::ranges::equal(other.network.used_layers(), model->network.used_layers(), {}, size,
                          size)) {
    throw InputError("{} has other layers than {}", path.string(), file);
  }
  return {.parameters = other.parameters};
}

std::vector<std::string> PlacedNetwork::layer_names() const {
  std::vector<std::string> names(layers.size());
  std::ranges::transform(layers, names.begin(), &formats::LayerSource::name);
  return names;
}

std::vector<int> PlacedNetwork::sources_of(std::uint32_t index) const {
  std::vector<int> sources;
  for (const int source : network.sources(index)) {
    sources.push_back(source == plan::kNetworkInput ? -1 : source);
  }
  return sources;
}

ParameterCounts PlacedNetwork::count_parameters(std::uint32_t index) const {
  const plan::Layer& layer = network.layers[index];
  const plan::ParameterLayout layout = plan::parameter_layout(layer);
  ParameterCounts counts{.statistics = layout.rolling_mean.count + layout.rolling_variance.count};
  for (const plan::Learnt array : plan::kLearnt) {
    const bool is_absent = model && model->network.layers[index].is_frozen(array);
    if (!is_absent && !layer.ties[static_cast<std::size_t>(array)].is_set) {
      (layer.is_frozen(array) ? counts.frozen : counts.trained) += layout[array].count;
    }
  }
  return counts;
}

PlacedNetwork read_network(const NetworkChoice& choice) {
  formats::Notices notices;
  PlacedNetwork placed = read_quietly(choice, notices);
  std::ranges::for_each(notices, host::notice);
  return placed;
}

std::uint64_t dram_bytes(const PlacedNetwork& placed, bool training) {
  const std::uint64_t parameters =
      plan::block_bytes(plan::parameter_count(placed.network) * sizeof(float));
  const std::uint64_t copies =
      1 + (training ? plan::state_arrays(placed.network.schedule.optimizer) : 0);
  return abi::job::kRegionsAddress - abi::map::kDram.base + parameters * copies +
         plan::heap_bytes(placed.network, placed.placement, training);
}

std::uint64_t check_fit(const PlacedNetwork& placed, bool training,
                        const soc::Parameters& parameters) {
  const soc::Parameter& dram_size = parameters.at("dram.size");
  std::uint64_t end = abi::map::kDram.base + static_cast<std::uint64_t>(dram_size.number());
  for (const plan::Device device : placed.devices()) {
    const soc::Assignment share = placed.share(device, training, parameters);
    soc::target_of(device).prepare(share);
    end -= soc::target_of(device).reserved_dram(share);
  }
  const std::uint64_t needed = dram_bytes(placed, training);
  if (needed > end - abi::map::kDram.base) {
    throw InputError(
        "{} is too big for the DRAM: with a batch of {} it needs {}, and dram.size is {}; raise "
        "that with --set, or lower the batch",
        placed.file, placed.network.batch, host::show_bytes(needed), dram_size.get());
  }
  return end;
}

}  // namespace edgevp::jobs
