#pragma once

#include <optional>
#include <string_view>

#include "sw/plan/parameters.h"
#include "sw/plan/placement.h"

/// A layer's arrays by the letters of the secure protocol: `b` biases, `w` weights, `s` scales, `m`
/// rolling mean and `v` rolling variance. A capital names the momentum of an array that is learnt;
/// the two letters after it in the alphabet name Adam's mean and mean square.
namespace edgevp::plan {

inline constexpr std::string_view kMomentumLetters = "BWS";
/// A letter for each of `kLearnt`, for each of `state_arrays`.
inline constexpr std::string_view kStateLetters = "BWSCXTDYU";

constexpr bool is_momentum(char letter) {
  return kMomentumLetters.find(letter) != std::string_view::npos;
}

/// Which of the optimizer's `state_arrays` the letter is in; nothing for a parameter.
constexpr std::optional<uint32_t> state_array_of(char letter) {
  const size_t place = kStateLetters.find(letter);
  return place < kStateLetters.size() ? std::optional<uint32_t>(place / kLearnt.size())
                                      : std::nullopt;
}

/// The letters of the layer's parameters, in the order of a .weights file.
constexpr std::string_view parameter_letters(const Layer& layer) {
  switch (layer.kind) {
    case LayerKind::convolutional:
    case LayerKind::deconvolutional:
      return layer.batch_normalize ? "bsmvw" : "bw";
    case LayerKind::connected:
      return layer.batch_normalize ? "bwsmv" : "bw";
    case LayerKind::batch_norm:
      return "bsmv";
    case LayerKind::layer_norm:
      return "bs";
    case LayerKind::parameter:
      return "w";
    default:
      return "";
  }
}

constexpr std::string_view momentum_letters(const Layer& layer) {
  if (layer.has_weights()) {
    return layer.batch_normalize ? "BWS" : "BW";
  }
  return layer.kind == LayerKind::parameter ? "W" : layer.has_parameters() ? "BS" : "";
}

/// Where the array lies in the layer's parameters or momentum. It is empty if there is none.
inline Extent array_extent(const Layer& layer, char letter) {
  const ParameterLayout layout = parameter_layout(layer);
  if (state_array_of(letter)) {
    return layout[kLearnt[kStateLetters.find(letter) % kLearnt.size()]];
  }
  switch (letter) {
    case 'b':
      return layout.biases;
    case 'w':
      return layout.weights;
    case 's':
      return layout.scales;
    case 'm':
      return layout.rolling_mean;
    case 'v':
      return layout.rolling_variance;
    default:
      return {};
  }
}

struct ArrayName {
  uint32_t layer = 0;  ///< In the whole network.
  uint32_t letter = 0;
  uint64_t floats = 0;

  bool operator==(const ArrayName&) const = default;
};

/// Where the array starts in the whole network's parameters or momentum.
inline uint64_t array_offset(const Network& network, const ArrayName& name) {
  return parameter_offset(network, name.layer) +
         array_extent(network.layers[name.layer], static_cast<char>(name.letter)).offset;
}

/// Calls `visit` with the name of each array of the layers, in the order of a .weights file. The
/// optimizer's state follows a layer's parameters: what it keeps between steps, for the arrays that
/// are not frozen.
template <typename Visit>
void for_each_array(const Network& network, LayerRange layers, bool with_state, Visit visit) {
  const std::string_view state_letters = state_arrays(network.schedule.optimizer) == 1
                                             ? kMomentumLetters
                                             : kStateLetters.substr(kLearnt.size());
  for (uint32_t index = layers.first; index < layers.end; ++index) {
    const Layer& layer = network.layers[index];
    const auto offer = [&](char letter) {
      if (const uint64_t floats = array_extent(layer, letter).count; floats != 0) {
        visit(ArrayName{index, static_cast<uint32_t>(letter), floats});
      }
    };
    for (const char letter : parameter_letters(layer)) {
      offer(letter);
    }
    for (size_t place = 0; with_state && place < state_letters.size(); ++place) {
      if (!layer.is_frozen(kLearnt[place % kLearnt.size()])) {
        offer(state_letters[place]);
      }
    }
  }
}

template <typename Visit>
void for_each_array_of(const Network& network, const LayerSet& layers, bool with_state,
                       Visit visit) {
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    if (layers[index]) {
      for_each_array(network, {index, index + 1}, with_state, visit);
    }
  }
}

}  // namespace edgevp::plan
