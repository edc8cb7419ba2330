#include "platform/report/describe.h"

#include <fmt/format.h>

#include <algorithm>

#include "platform/host/table.h"
#include "platform/host/units.h"
#include "platform/soc/board.h"
#include "sw/plan/names.h"
#include "sw/plan/parameters.h"

namespace edgevp::report {
namespace {

std::string memory_map(soc::Board& board) {
  std::vector<bus::Window> windows = board.bus().windows();
  std::ranges::sort(windows, {}, &bus::Window::base);
  host::Table table({"base", "size", "device", "access"});
  for (const bus::Window& window : windows) {
    table.add({fmt::format("{:#010x}", window.base),
               host::spell_quantity(static_cast<double>(window.size), host::Dimension::size),
               window.name, window.secure_only ? "secure only" : ""});
  }
  return table.text();
}

std::string interrupt_list(const soc::Board& board) {
  host::Table table({"interrupt", "source"});
  for (const auto& [id, driver] : board.interrupt_drivers()) {
    table.add({std::to_string(id), driver});
  }
  return table.text();
}

std::string parameter_list(const soc::Parameters& parameters) {
  std::vector<soc::Parameter> sorted = parameters.all();
  std::ranges::stable_sort(sorted, {}, [](const soc::Parameter& parameter) {
    return parameter.key.substr(0, parameter.key.find('.'));
  });
  host::Table table({"parameter", "value", "trust", "meaning"});
  std::vector<std::string> sources;
  for (const soc::Parameter& parameter : sorted) {
    const auto& [trust, help, source] = parameter.about;
    std::string meaning = help;
    if (!source.empty()) {
      const std::size_t index = std::ranges::find(sources, source) - sources.begin();
      if (index == sources.size()) {
        sources.push_back(source);
      }
      meaning += fmt::format(" [{}]", index + 1);
    }
    table.add({parameter.key, parameter.get(), std::string(name(trust)), meaning});
  }
  std::string text = table.text() + '\n';
  for (std::size_t index = 0; index < sources.size(); ++index) {
    text += fmt::format("[{}] {}\n", index + 1, sources[index]);
  }
  return text;
}

std::string shape_cell(plan::Shape shape) {
  return fmt::format("{}x{}x{}", shape.channels, shape.height, shape.width);
}

std::string details_cell(const plan::Layer& layer) {
  using plan::LayerKind;
  std::vector<std::string> details;
  if (layer.kind == LayerKind::convolutional || layer.kind == LayerKind::maxpool) {
    details.push_back(fmt::format("{0}x{0}/{1}", layer.size, layer.stride));
  }
  if (layer.groups > 1) {
    details.push_back(fmt::format("{} groups", layer.groups));
  }
  if (layer.batch_normalize) {
    details.emplace_back("batch norm");
  }
  if (layer.has_weights()) {
    details.emplace_back(plan::name_of(layer.activation));
  } else if (layer.kind == LayerKind::dropout) {
    details.push_back(fmt::format("p={}", layer.probability));
  } else if (layer.kind == LayerKind::cost) {
    details.emplace_back(plan::name_of(layer.cost));
  }
  return fmt::format("{}", fmt::join(details, ", "));
}

std::string layer_list(const jobs::PlacedNetwork& placed) {
  const plan::Network& network = placed.network;
  host::Table table({"layer", "type", "input", "output", "parameters", "MACs", "device",
                     "could run on", "details"});
  for (std::uint32_t index = 0; index < network.layer_count; ++index) {
    const plan::Layer& layer = network.layers[index];
    std::vector<std::string_view> others;
    for (const plan::Device device : soc::target_devices()) {
      if (device != placed.placement[index] &&
          soc::target_of(device).rule.layer(network, index) == nullptr) {
        others.emplace_back(soc::device_name(device));
      }
    }
    table.add({std::to_string(index), plan::name_of(layer.kind), shape_cell(layer.input),
               shape_cell(layer.output), host::show_count(plan::parameter_layout(layer).count),
               host::show_count(plan::multiply_accumulates(layer)),
               soc::device_name(placed.placement[index]), fmt::format("{}", fmt::join(others, " ")),
               details_cell(layer)});
  }
  return table.text();
}

}  // namespace

std::string describe_platform(const soc::Platform& platform) {
  soc::Board board(platform, {});
  return fmt::format("{}\n{}\n{}", memory_map(board), interrupt_list(board),
                     parameter_list(platform.parameters()));
}

std::string describe_network(const jobs::PlacedNetwork& placed, const soc::Parameters& parameters) {
  const plan::Network& network = placed.network;
  const auto dram_for = [&](bool training) {
    return host::show_bytes(jobs::dram_bytes(placed, training));
  };
  std::string of_devices;
  for (const plan::Device device : soc::target_devices()) {
    of_devices += soc::target_of(device).describe(placed.share(device, true, parameters));
  }
  return fmt::format(
      "{}\nShapes are channels x height x width. {} parameters and {} multiply-accumulates (MACs) "
      "a "
      "sample.\nWith a batch of {}, it needs {} of DRAM to train and {} to infer, beside the data; "
      "there is {}.\n{}",
      layer_list(placed), host::show_count(plan::parameter_count(network)),
      host::show_count(plan::multiply_accumulates(network)), network.batch, dram_for(true),
      dram_for(false), parameters.at("dram.size").get(), of_devices);
}

}  // namespace edgevp::report
