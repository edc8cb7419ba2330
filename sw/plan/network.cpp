#include "sw/plan/network.h"

#include <initializer_list>

#include "sw/plan/names.h"
#include "sw/plan/parameters.h"

namespace edgevp::plan {
namespace {

bool within_element_limit(std::initializer_list<uint64_t> factors) {
  uint64_t product = 1;
  for (const uint64_t factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product) || product > kMaxElements) {
      return false;
    }
  }
  return true;
}

bool within_element_limit(Shape shape, uint32_t batch) {
  return within_element_limit({shape.channels, shape.height, shape.width, batch});
}

/// Slides the layer's window over its input, which `padding` extends in each direction.
const char* resolve_window(Layer& layer, uint32_t channels, uint32_t padding) {
  if (layer.size == 0 || layer.stride == 0) {
    return "size and stride must be at least 1";
  }
  if (layer.size > kMaxWindow || layer.stride > kMaxWindow || layer.padding > kMaxWindow) {
    return "size, stride and padding must be at most 4096";
  }
  const uint32_t height = layer.input.height + padding;
  const uint32_t width = layer.input.width + padding;
  if (layer.size > height || layer.size > width) {
    return "the window is larger than the padded input";
  }
  layer.output = {channels, (height - layer.size) / layer.stride + 1,
                  (width - layer.size) / layer.stride + 1};
  return nullptr;
}

const char* resolve_convolutional(Layer& layer, uint32_t batch) {
  const Shape input = layer.input;
  if (layer.groups == 0 || input.channels % layer.groups != 0 ||
      layer.filters % layer.groups != 0) {
    return "groups must divide both the input channels and the filters";
  }
  if (const char* reason = resolve_window(layer, layer.filters, 2 * layer.padding)) {
    return reason;
  }
  if (!within_element_limit(
          {layer.filters, input.channels / layer.groups, layer.size, layer.size})) {
    return "the layer has more than 2^30 weights";
  }
  const uint32_t margin = 2 * layer.padding;
  if (!within_element_limit(
          {input.channels, input.height + margin, input.width + margin + layer.stride - 1},
          batch)) {
    return "a batch of the padded input has more than 2^30 values";
  }
  return nullptr;
}

const char* resolve_maxpool(Layer& layer) {
  if (const char* reason = resolve_window(layer, layer.input.channels, layer.padding)) {
    return reason;
  }
  const uint32_t before = layer.padding / 2;
  const bool covered = before < layer.size &&
                       (layer.output.height - 1) * layer.stride < layer.input.height + before &&
                       (layer.output.width - 1) * layer.stride < layer.input.width + before;
  return covered ? nullptr : "the padding puts a whole window outside the input";
}

const char* resolve_output(Layer& layer, uint32_t batch) {
  layer.output = layer.input;
  switch (layer.kind) {
    case LayerKind::convolutional:
      return resolve_convolutional(layer, batch);
    case LayerKind::connected:
      layer.output = {layer.filters, 1, 1};
      return within_element_limit({layer.filters, layer.input.size()})
                 ? nullptr
                 : "the layer has more than 2^30 weights";
    case LayerKind::maxpool:
      return resolve_maxpool(layer);
    case LayerKind::avgpool:
      layer.output = {layer.input.channels, 1, 1};
      return nullptr;
    case LayerKind::dropout:
      return layer.probability >= 0 && layer.probability < 1
                 ? nullptr
                 : "the probability must be at least 0 and below 1";
    case LayerKind::softmax:
      if (layer.groups == 0 || layer.input.size() % layer.groups != 0) {
        return "groups must divide the number of inputs";
      }
      return layer.temperature > 0 ? nullptr : "the temperature must be above 0";
    case LayerKind::cost:
      return is_named(layer.cost) ? nullptr : "unknown type of cost";
  }
  return "unknown kind of layer";
}

const char* check_schedule(const Schedule& schedule) {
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

}  // namespace

const char* resolve(Layer& layer, Shape input, uint32_t batch) {
  if (input.channels == 0 || input.height == 0 || input.width == 0 || batch == 0) {
    return "the input is empty";
  }
  if (!within_element_limit(input, batch)) {
    return "a batch of the input has more than 2^30 values";
  }
  if (layer.has_weights() && layer.filters == 0) {
    return "the layer needs at least one output";
  }
  if (layer.has_weights() && !is_named(layer.activation)) {
    return "unknown activation";
  }
  layer.input = input;
  if (const char* reason = resolve_output(layer, batch)) {
    return reason;
  }
  return within_element_limit(layer.output, batch)
             ? nullptr
             : "a batch of the output has more than 2^30 values";
}

Refusal resolve(Network& network) {
  if (network.layer_count == 0 || network.layer_count > kMaxLayers) {
    return {"a network has from 1 to 512 layers"};
  }
  const uint64_t samples = uint64_t{network.batch} * network.subdivisions;
  if (samples == 0 || samples > kMaxBatch) {
    return {"the batch must be from 1 to 65536, and no smaller than subdivisions"};
  }
  if (network.input.channels == 0 || network.input.height == 0 || network.input.width == 0) {
    return {"the network needs height, width and channels, or inputs"};
  }
  Shape shape = network.input;
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    if (const char* reason = resolve(network.layers[index], shape, network.batch)) {
      return {reason, index};
    }
    shape = network.layers[index].output;
  }
  return {};
}

Refusal check_trainable(const Network& network) {
  if (const char* reason = check_schedule(network.schedule)) {
    return {reason};
  }
  bool has_loss = false;
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    const Layer& layer = network.layers[index];
    has_loss = has_loss || layer.has_loss();
    if (layer.has_loss() && layer.input.size() != network.outputs()) {
      return {"a loss layer must have as many values as the network's output", index};
    }
    if (layer.has_weights() && layer.batch_normalize &&
        network.batch * layer.output.pixels() == 1) {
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
  for (uint32_t earlier = first_backward_layer(network); earlier < index; ++earlier) {
    if (network.layers[earlier].is_updated()) {
      return true;
    }
  }
  return false;
}

uint64_t multiply_accumulates(const Layer& layer) {
  return weight_count(layer) * layer.output.pixels();
}

uint64_t multiply_accumulates(const Network& network) {
  uint64_t total = 0;
  for (const Layer& layer : network.used_layers()) {
    total += multiply_accumulates(layer);
  }
  return total;
}

}  // namespace edgevp::plan
