#include "sw/plan/network.h"

#include "sw/plan/memory.h"
#include "sw/plan/names.h"
#include "sw/plan/parameters.h"
#include "sw/plan/shapes.h"

namespace edgevp::plan {
namespace {

const char* check_schedule(const Schedule& schedule) {
  if (!is_named(schedule.optimizer)) {
    return "unknown optimizer";
  }
  if (schedule.policy == Policy::poly && schedule.max_batches == 0) {
    return "policy poly needs max_batches";
  }
  if (schedule.policy == Policy::step && schedule.step == 0) {
    return "policy step needs a step of at least 1";
  }
  if (schedule.policy == Policy::steps && schedule.step_count == 0) {
    return "policy steps needs steps and scales";
  }
  return schedule.step_count > kMaxScheduleSteps ? "a schedule has at most 64 steps" : nullptr;
}

const char* check_ties(const Network& network, uint32_t index) {
  const Layer& layer = network.layers[index];
  for (const Learnt array : kLearnt) {
    const Tie tie = layer.ties[static_cast<size_t>(array)];
    if (!tie.is_set) {
      continue;
    }
    if (tie.layer > index || tie.array > Learnt::scales) {
      return "an array is tied to one that does not come before it";
    }
    const Layer& owner = network.layers[tie.layer];
    if (owner.ties[static_cast<size_t>(tie.array)].is_set ||
        owner.is_frozen(tie.array) != layer.is_frozen(array) ||
        parameter_layout(owner)[tie.array].count != parameter_layout(layer)[array].count) {
      return "an array is tied to one of another size or state";
    }
  }
  return nullptr;
}

}  // namespace

Sources Network::sources(uint32_t index) const {
  const Layer& layer = layers[index];
  if (layer.sources.count != 0 || layer.kind == LayerKind::parameter) {
    return layer.sources;
  }
  return {1, {index == 0 ? kNetworkInput : static_cast<uint16_t>(index - 1)}};
}

const char* resolve(Layer& layer, Shape input, uint32_t batch) {
  const uint32_t size = input.size();
  return resolve_shapes(layer, input, {&size, 1}, batch);
}

const char* resolve(Network& network, uint32_t index) {
  Layer& layer = network.layers[index];
  if (layer.sources.count > kMaxSources) {
    return "a layer has at most 8 sources";
  }
  if (layer.repeats == 0 || !within_element_limit({layer.repeats, network.batch})) {
    return "a batch of the input has more than 2^30 values";
  }
  const uint32_t lanes = network.lanes(layer);
  const Sources sources = network.sources(index);
  std::array<uint32_t, kMaxSources> sizes{};
  for (uint32_t each = 0; each < sources.count; ++each) {
    const uint32_t source = sources.layers[each];
    if (source >= index && source != kNetworkInput) {
      return "a layer can read only earlier layers";
    }
    sizes[each] = network.floats(source) / lanes;
    if (sizes[each] * lanes != network.floats(source)) {
      return "its repeats do not divide its source";
    }
  }

  Shape input = sources.count == 0 ? layer.output : layer.view;
  if (sources.count != 0 && layer.view == Shape{}) {
    const uint32_t first = sources.layers[0];
    input = first == kNetworkInput ? network.input : network.layers[first].output;
    input = input.size() == sizes[0] ? input : Shape{sizes[0], 1, 1};
  }
  if (const char* reason = resolve_shapes(layer, input, {sizes.data(), sources.count}, lanes)) {
    return reason;
  }
  return sources.count != 0 && input.size() != sizes[0]
             ? "its view has another size than its source"
             : check_ties(network, index);
}

Refusal check_input(const Network& network) {
  const uint64_t samples = uint64_t{network.batch} * network.subdivisions;
  if (samples == 0 || samples > kMaxBatch) {
    return {"the batch must be from 1 to 65536, and no smaller than subdivisions"};
  }
  const auto [channels, height, width] = network.input;
  if (channels == 0 || height == 0 || width == 0) {
    return {"the network needs height, width and channels, or inputs"};
  }
  if (!within_element_limit({channels, height, width, network.batch})) {
    return {"a batch of the input has more than 2^30 values", 0};
  }
  return {};
}

Refusal resolve(Network& network) {
  if (network.layer_count == 0 || network.layer_count > kMaxLayers) {
    return {"a network has from 1 to 512 layers"};
  }
  if (const Refusal refusal = check_input(network)) {
    return refusal;
  }
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    if (const char* reason = resolve(network, index)) {
      return {reason, index};
    }
  }
  const uint32_t last = network.layer_count - 1;
  return network.floats(last) % network.batch == 0
             ? Refusal{}
             : Refusal{"the output does not have as many values for each sample", last};
}

Refusal check_trainable(const Network& network) {
  if (const char* reason = check_schedule(network.schedule)) {
    return {reason};
  }
  bool has_loss = false;
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    const Layer& layer = network.layers[index];
    has_loss = has_loss || layer.has_loss();
    if (layer.has_loss() && network.floats(index) != network.floats(network.layer_count - 1)) {
      return {"a loss layer must have as many values as the network's output", index};
    }
    if (layer.has_batch_norm() && (layer.frozen & kFrozenStatistics) == 0 &&
        network.lanes(layer) * layer.output.pixels() == 1) {
      return {"batch normalisation needs more than one sample in a pass", index};
    }
  }
  return has_loss ? Refusal{} : Refusal{"training needs a softmax or cost layer"};
}

uint32_t first_backward_layer(const Network& network) {
  uint32_t first = network.layer_count;
  while (first > 0 && !network.layers[first - 1].stop_backward) {
    --first;
  }
  return first;
}

bool needs_input_delta(const Network& network, uint32_t index) {
  return layer_use(network, index, true).input_delta;
}

uint64_t multiply_accumulates(const Network& network, uint32_t index) {
  return multiply_accumulates(network.layers[index]) /
         (network.mixes_samples != 0 ? network.batch : 1);
}

uint64_t multiply_accumulates(const Network& network) {
  uint64_t total = 0;
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    total += multiply_accumulates(network, index);
  }
  return total;
}

}  // namespace edgevp::plan
