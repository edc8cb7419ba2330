#include "platform/formats/darknet/cfg.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/common/error.h"
#include "platform/formats/darknet/cfg_forks.h"

namespace edgevp::formats {
namespace {

using plan::LayerKind;

constexpr auto kLayerAliases = std::to_array<std::pair<std::string_view, LayerKind>>({
    {"conv", LayerKind::convolutional},
    {"conn", LayerKind::connected},
    {"max", LayerKind::maxpool},
    {"avg", LayerKind::avgpool},
    {"soft", LayerKind::softmax},
});

bool is_net_heading(std::string_view name) {
  return name == "net" || name == "network";
}

LayerKind layer_kind(const CfgSection& section) {
  if (const std::optional<LayerKind> kind = plan::from_name<LayerKind>(section.name())) {
    return *kind;
  }
  for (const auto& [alias, kind] : kLayerAliases) {
    if (section.name() == alias) {
      return kind;
    }
  }
  refuse_lacking_layer(section);
  if (is_net_heading(section.name())) {
    section.refuse({}, "a second [net] section; a file describes one network");
  }
  const std::vector<std::string> names(plan::kNames<LayerKind>.begin(),
                                       plan::kNames<LayerKind>.end());
  section.refuse({}, fmt::format("the layer {} is not one of {}{}", in_quotes(section.name()),
                                 fmt::join(names, ", "), suggestion(section.name(), names)));
}

void read_step_lists(CfgSection& net, plan::Schedule& schedule) {
  std::vector<int32_t> steps;
  std::vector<float> scales;
  net.read("steps", steps);
  net.read("scales", scales);
  if (schedule.policy != plan::Policy::steps) {
    return;
  }
  if (steps.empty() || steps.size() != scales.size()) {
    net.refuse(net.has("scales") ? "scales" : "policy",
               fmt::format("policy steps needs one scale for each step, but there are {} and {}",
                           counted(steps.size(), "step"), counted(scales.size(), "scale")));
  }
  if (steps.size() > plan::kMaxScheduleSteps) {
    net.refuse("steps", fmt::format("a schedule has at most {} steps", plan::kMaxScheduleSteps));
  }
  schedule.step_count = steps.size();
  // Darknet's own files write -1 for a scale that applies from the start.
  std::ranges::transform(steps, schedule.steps.begin(),
                         [](int32_t step) { return std::max(step, 0); });
  std::ranges::copy(scales, schedule.scales.begin());
}

void read_schedule(CfgSection& net, plan::Schedule& schedule) {
  net.read_name("policy", schedule.policy);
  for (const auto& [key, value] : {std::pair{"learning_rate", &schedule.learning_rate},
                                   {"momentum", &schedule.momentum},
                                   {"decay", &schedule.decay}}) {
    net.read(key, *value);
    if (*value < 0) {
      net.refuse(key, fmt::format("{} must not be negative", key));
    }
  }
  net.read("burn_in", schedule.burn_in);
  net.read("power", schedule.power);
  net.read("max_batches", schedule.max_batches);
  net.read("step", schedule.step);
  net.read("scale", schedule.scale);
  net.read("gamma", schedule.gamma);
  read_step_lists(net, schedule);
}

void read_batch(CfgSection& net, Cfg& cfg, Notices& notices) {
  plan::Network& network = cfg.network;
  uint32_t batch = 1;
  net.read("batch", batch);
  net.read("subdivisions", network.subdivisions);
  if (batch == 0 || batch > plan::kMaxBatch) {
    net.refuse("batch", fmt::format("batch must be from 1 to {}", plan::kMaxBatch));
  }
  if (network.subdivisions == 0 || network.subdivisions > batch) {
    net.refuse("subdivisions", fmt::format("subdivisions must be from 1 to the batch, {}", batch));
  }
  net.refuse_feature("sequential_subdivisions", std::to_string(network.subdivisions),
                     "training on sequences");
  network.batch = batch / network.subdivisions;
  if (network.samples_per_step() != batch) {
    notices.push_back(fmt::format(
        "{}: {} subdivisions do not divide batch={}, so, as in Darknet, a step takes {}", cfg.file,
        network.subdivisions, batch, network.samples_per_step()));
  }
}

plan::Shape read_input_shape(CfgSection& net) {
  plan::Shape shape;
  uint32_t inputs = 0;
  net.read("channels", shape.channels);
  net.read("height", shape.height);
  net.read("width", shape.width);
  net.read("inputs", inputs);
  if (shape.channels == 0 || shape.height == 0 || shape.width == 0) {
    return {inputs, 1, 1};
  }
  if (inputs != 0 && static_cast<double>(shape.channels) * shape.height * shape.width != inputs) {
    net.refuse("inputs", "inputs must equal height x width x channels, or be left out");
  }
  return shape;
}

/// The forks' strides for each direction override `stride`.
void read_directed_strides(CfgSection& section, plan::Layer& layer) {
  uint32_t across = layer.stride;
  section.read("stride_x", across);
  section.read("stride_y", layer.stride);
  if (across != layer.stride) {
    section.refuse_feature(section.has("stride_x") ? "stride_x" : "stride_y", "",
                           "a stride for each direction");
  }
}

void read_convolutional(CfgSection& section, plan::Layer& layer) {
  bool pad = false;
  section.read("filters", layer.filters);
  section.read("size", layer.size);
  section.read("stride", layer.stride);
  read_directed_strides(section, layer);
  section.read("padding", layer.padding);
  section.read("pad", pad);
  section.read("groups", layer.groups);
  section.read("flipped", layer.flipped);
  if (pad) {
    layer.padding = layer.size / 2;
  }
  if (layer.size > 1) {
    section.refuse_feature("dilation", "1", "dilated convolutions");
  }
}

void read_own_keys(CfgSection& section, plan::Layer& layer) {
  switch (layer.kind) {
    case LayerKind::convolutional:
      read_convolutional(section, layer);
      break;
    case LayerKind::connected:
      section.read("output", layer.filters);
      break;
    case LayerKind::maxpool:
      section.read("stride", layer.stride);
      layer.size = layer.stride;
      read_directed_strides(section, layer);
      section.read("size", layer.size);
      layer.padding = layer.size - 1;
      section.read("padding", layer.padding);
      break;
    case LayerKind::avgpool:
      break;
    case LayerKind::dropout:
      section.read("probability", layer.probability);
      break;
    case LayerKind::softmax:
      section.read("groups", layer.groups);
      section.read("temperature", layer.temperature);
      section.read("noloss", layer.no_loss);
      break;
    case LayerKind::cost:
      section.read_name("type", layer.cost);
      section.read("scale", layer.cost_scale);
      break;
  }
}

void read_layer(CfgSection& section, plan::Layer& layer, LayerSource& source) {
  source.line = section.line();
  read_own_keys(section, layer);
  if (layer.has_weights()) {
    refuse_lacking_activation(section);
    section.read_name("activation", layer.activation);
    section.read("batch_normalize", layer.batch_normalize);
    if (layer.batch_normalize) {
      section.refuse_feature("batch_normalize", "1", "batch normalisation across passes");
    }
  }
  section.read("learning_rate", layer.learning_rate);
  section.read("stopbackward", layer.stop_backward);
  section.read("dontload", layer.dont_load);
  section.read("dontloadscales", source.dont_load_scales);
  bool frozen = false;
  section.read("dont_update", frozen);
  layer.set_frozen(frozen && layer.has_weights());
}

}  // namespace

void Cfg::check(const plan::Refusal& refusal) const {
  if (!refusal) {
    return;
  }
  if (refusal.layer >= layers.size()) {
    throw InputError("{}:{}: {}", file, net_line, refusal.reason);
  }
  const plan::Layer& layer = network.layers[refusal.layer];
  const plan::Shape input =
      refusal.layer == 0 ? network.input : network.layers[refusal.layer - 1].output;
  throw InputError("{}:{}: layer {} ({}, input {}x{}x{}): {}", file, layers[refusal.layer].line,
                   refusal.layer, plan::name_of(layer.kind), input.width, input.height,
                   input.channels, refusal.reason);
}

Cfg read_cfg(const std::filesystem::path& path, Notices& notices) {
  Cfg cfg{.file = path.string()};
  std::vector<Section> sections = read_settings(path, notices);
  if (sections.empty() || !is_net_heading(sections[0].name)) {
    throw InputError("{}:{}: a cfg file starts with a [net] section", cfg.file,
                     sections.empty() ? 1 : sections[0].line);
  }

  // A layer that we lack matters more than any value above it.
  std::vector<CfgSection> layers;
  for (Section& each : std::span(sections).subspan(1)) {
    const CfgSection& section = layers.emplace_back(cfg.file, std::move(each));
    if (layers.size() > plan::kMaxLayers) {
      section.refuse({}, fmt::format("a network has at most {} layers", plan::kMaxLayers));
    }
    cfg.network.layers[cfg.network.layer_count++].kind = layer_kind(section);
  }

  std::vector<std::string> ignored;
  CfgSection net(cfg.file, std::move(sections[0]));
  cfg.net_line = net.line();
  read_batch(net, cfg, notices);
  cfg.network.input = read_input_shape(net);
  read_schedule(net, cfg.network.schedule);
  finish_net(net, ignored, notices);

  for (size_t index = 0; index < layers.size(); ++index) {
    read_layer(layers[index], cfg.network.layers[index], cfg.layers.emplace_back());
    finish_layer(layers[index], cfg.network.layers[index].kind, ignored, notices);
  }
  cfg.check(plan::resolve(cfg.network));
  note_differences(cfg.network, layers, notices);

  if (!ignored.empty()) {
    notices.push_back(fmt::format("{}: these keys have no effect here and are ignored: {}",
                                  cfg.file, fmt::join(ignored, ", ")));
  }
  return cfg;
}

}  // namespace edgevp::formats
