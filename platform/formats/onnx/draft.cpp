#include "platform/formats/onnx/draft.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "platform/formats/onnx/arithmetic.h"

namespace edgevp::formats::importer {
namespace {

using plan::Activation;
using plan::LayerKind;
using plan::Learnt;

/// How many times the drafts that `last` needs read each draft.
std::vector<int> count_readers(const std::vector<Draft>& drafts, int last) {
  std::vector<int> readers(drafts.size());
  readers[last] = 1;
  for (int index = last; index >= 0; --index) {
    for (const int source : drafts[index].sources) {
      if (readers[index] != 0 && source >= 0) {
        ++readers[source];
      }
    }
  }
  return readers;
}

/// Whether each value of its output comes from the values at the same place in its sources.
bool is_pointwise(const std::vector<Draft>& drafts, const Draft& draft) {
  const plan::Walk& walk = draft.layer.walk;
  return draft.layer.kind == LayerKind::activation ||
         (draft.layer.kind == LayerKind::elementwise && walk.first == walk.output &&
          walk.second == walk.output && std::ranges::all_of(draft.sources, [&](int source) {
            return source >= 0 && drafts[source].size == draft.size;
          }));
}

/// What the pointwise drafts `steps` make of a value of `origin`.
double evaluate(const std::vector<Draft>& drafts, const std::set<int>& steps, int origin,
                double x) {
  std::map<int, double> values{{origin, x}};
  for (const int step : steps) {
    const auto& [layer, sources] = std::tie(drafts[step].layer, drafts[step].sources);
    x = values[sources[0]];
    x = sources.size() == 2 ? operate(layer.operation, x, values[sources[1]]) : x;
    values[step] = x = Function{layer.activation, layer.alpha, layer.beta}(x);
  }
  return x;
}

/// Exporters spell out an activation in many orders, so it is known by its values.
std::optional<Draft> recognise(const std::vector<Draft>& drafts, const std::set<int>& steps,
                               int origin) {
  using enum Activation;
  for (const auto& [known, type] : {std::pair{gelu, "Gelu"},
                                    {gelu_tanh, "Gelu"},
                                    {swish, "Swish"},
                                    {hard_swish, "HardSwish"},
                                    {mish, "Mish"}}) {
    bool agrees = true;
    // Close together up to 10, and then far out.
    for (int probe = -48; agrees && probe < 44; ++probe) {
      const double size = probe < 25 ? std::pow(1.1, probe) : std::pow(4, probe - 23);
      for (const double x : {size, -size}) {
        const double error = evaluate(drafts, steps, origin, x) - Function{known}(x);
        agrees = agrees && std::abs(error) <= 2e-7 * size;
      }
    }
    if (agrees) {
      const Draft& last = drafts[*steps.rbegin()];
      return Draft{.layer = {.kind = LayerKind::activation, .activation = known},
                   .sources = {origin},
                   .size = last.size,
                   .type = type,
                   .node = last.node,
                   .last_node = last.node};
    }
  }
  return std::nullopt;
}

/// Makes the draft one activation, if it ends a few pointwise steps that amount to one.
void gather_activation(std::vector<Draft>& drafts, int index) {
  constexpr size_t kMostSteps = 12;
  std::set<int> steps;
  std::set<int> frontier{index};
  while (steps.size() < kMostSteps) {
    const int step = *frontier.rbegin();
    if (step < 0 || !is_pointwise(drafts, drafts[step])) {
      return;
    }
    steps.insert(frontier.extract(step));
    frontier.insert(drafts[step].sources.begin(), drafts[step].sources.end());
    const int origin = *frontier.begin();
    const auto known =
        frontier.size() == 1 && steps.size() > 1 ? recognise(drafts, steps, origin) : std::nullopt;
    if (known) {
      drafts[index] = *known;
      return;
    }
  }
}

/// Where `route` finds the value for each of the draft's channels, if it has one value for each.
std::optional<std::vector<int64_t>> channel_offsets(const Draft& draft, const plan::Walk& walk,
                                                    const plan::Route& route) {
  const plan::Layer& layer = draft.layer;
  const bool has_groups = layer.kind == LayerKind::layer_norm;
  const int64_t channels = has_groups ? draft.size / layer.groups / layer.repeats : layer.filters;
  const int64_t inner = has_groups ? layer.repeats : draft.size / channels;
  std::vector<int64_t> offsets(channels, route.start);
  for (size_t loop = 0; loop < plan::kMaxRank; ++loop) {
    const int64_t step = walk.output.steps[loop];
    if (route.steps[loop] == 0) {
      continue;
    }
    if (step % inner != 0 || channels * inner % (step * walk.extents[loop]) != 0) {
      return std::nullopt;
    }
    for (int64_t channel = 0; channel < channels; ++channel) {
      offsets[channel] += channel * inner / step % walk.extents[loop] * route.steps[loop];
    }
  }
  return offsets;
}

/// Takes an addition or a multiplication of each channel as the layer's biases or scales.
bool absorb_array(Draft& draft, const Draft& next, size_t side, const Draft& operand) {
  const plan::Walk& walk = next.layer.walk;
  const bool normalises = draft.layer.has_batch_norm() || draft.layer.kind == LayerKind::layer_norm;
  const bool adds = next.layer.operation == plan::Operation::add;
  const bool has_room = adds ? normalises || draft.layer.has_weights()
                             : next.layer.operation == plan::Operation::multiply && normalises &&
                                   draft[Learnt::scales].empty();
  if (!has_room || !draft[Learnt::biases].empty() ||
      (side == 0 ? walk.first : walk.second) != walk.output) {
    return false;
  }
  const auto offsets = channel_offsets(draft, walk, side == 0 ? walk.second : walk.first);
  const Array& values = operand[Learnt::weights];
  if (!offsets || (values.initializer != nullptr &&
                   std::set(offsets->begin(), offsets->end()).size() != offsets->size())) {
    return false;
  }
  draft[adds ? Learnt::biases : Learnt::scales] = values.at(*offsets);
  return true;
}

/// A bias before the normalisation keeps the two apart, as a layer has only one.
bool absorb_batch_norm(Draft& draft, const Draft& next) {
  if (!draft.layer.has_weights() || draft.layer.batch_normalize || !draft[Learnt::biases].empty() ||
      draft.layer.filters != next.layer.filters) {
    return false;
  }
  draft.layer.batch_normalize = true;
  draft.layer.epsilon = next.layer.epsilon;
  draft.layer.rolling_weight = next.layer.rolling_weight;
  draft.batch_norm = next.batch_norm;
  draft.statistics = next.statistics;
  return true;
}

bool absorb_activation(plan::Layer& layer, const plan::Layer& next) {
  if (layer.kind == LayerKind::matmul && next.activation == Activation::affine && next.beta == 0) {
    layer.factors[0] *= next.alpha;
    return true;
  }
  if (layer.has_activation()) {
    layer.activation = next.activation;
    layer.alpha = next.alpha;
    layer.beta = next.beta;
  }
  return layer.has_activation();
}

/// Tries to make `next` a part of its source on that side, which nothing else reads.
bool absorb(std::vector<Draft>& drafts, const Draft& next, size_t side,
            const Unshareable& unshareable) {
  Draft& draft = drafts[next.sources[side]];
  if (draft.layer.activation != Activation::linear || draft.size != next.size) {
    return false;
  }
  switch (next.layer.kind) {
    case LayerKind::activation:
      return absorb_activation(draft.layer, next.layer);
    case LayerKind::batch_norm:
      return absorb_batch_norm(draft, next);
    case LayerKind::elementwise: {
      const int other = next.sources[1 - side];
      return other >= 0 && can_be_held(drafts[other], unshareable) &&
             absorb_array(draft, next, side, drafts[other]);
    }
    default:
      return false;
  }
}

std::vector<Draft> needed_by(std::vector<Draft> drafts, int last) {
  const std::vector<int> readers = count_readers(drafts, last);
  std::vector<int> places(drafts.size());
  std::vector<Draft> kept;
  for (int index = 0; index <= last; ++index) {
    if (readers[index] != 0) {
      for (int& source : drafts[index].sources) {
        source = source < 0 ? source : places[source];
      }
      places[index] = static_cast<int>(kept.size());
      kept.push_back(std::move(drafts[index]));
    }
  }
  return kept;
}

}  // namespace

Array Array::at(const std::vector<int64_t>& offsets) const {
  Array result{.initializer = initializer, .copies = copies};
  for (const int64_t offset : offsets) {
    result.values.push_back(values[offset]);
    if (initializer != nullptr) {
      result.positions.push_back(positions[offset]);
    }
  }
  return result;
}

bool can_be_held(const Draft& draft, const Unshareable& unshareable) {
  return draft.layer.kind == LayerKind::parameter &&
         !unshareable.contains(draft[Learnt::weights].initializer);
}

std::vector<Draft> fused(std::vector<Draft> drafts, int last, const Unshareable& unshareable) {
  for (int index = 0; index <= last; ++index) {
    gather_activation(drafts, index);
  }
  std::vector<int> readers = count_readers(drafts, last);
  std::vector<int> homes(drafts.size());
  for (int index = 0; index <= last; ++index) {
    Draft& next = drafts[index];
    homes[index] = index;
    for (int& source : next.sources) {
      source = source < 0 ? source : homes[source];
    }
    for (size_t side = 0; readers[index] != 0 && side < next.sources.size(); ++side) {
      const int source = next.sources[side];
      if (source >= 0 && readers[source] == 1 && absorb(drafts, next, side, unshareable)) {
        if (std::exchange(drafts[source].last_node, next.node) != next.node) {
          drafts[source].type += "+" + next.type;
        }
        readers[source] = readers[index];
        homes[index] = source;
        break;
      }
    }
  }
  return needed_by(std::move(drafts), homes[last]);
}

}  // namespace edgevp::formats::importer
