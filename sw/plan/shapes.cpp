#include "sw/plan/shapes.h"

#include <algorithm>

#include "sw/plan/names.h"
#include "sw/plan/parameters.h"

namespace edgevp::plan {
namespace {

using Sizes = std::span<const uint32_t>;

constexpr const char* kTooManyWeights = "the layer has more than 2^30 weights";
constexpr const char* kStrays = "its walk leaves one of its tensors";

bool fits_lanes(Shape shape, uint32_t lanes) {
  return within_element_limit({shape.channels, shape.height, shape.width, lanes});
}

bool is_empty(Shape shape) {
  return shape.channels == 0 || shape.height == 0 || shape.width == 0;
}

const char* check_window(const Window& window) {
  for (const Slide& slide : {window.rows, window.columns}) {
    if (slide.size == 0 || slide.stride == 0 || slide.dilation == 0) {
      return "size and stride must be at least 1";
    }
    if (std::max({slide.size, slide.stride, slide.dilation, slide.before, slide.after,
                  slide.overhang}) > kMaxWindow) {
      return "size, stride and padding must be at most 4096";
    }
  }
  return nullptr;
}

/// Slides the layer's window over its input.
const char* resolve_window(Layer& layer, uint32_t channels) {
  const auto [rows, columns] = window_of(layer);
  const uint32_t height = layer.input.height + rows.padding();
  const uint32_t width = layer.input.width + columns.padding();
  if (rows.reach() > height || columns.reach() > width) {
    return "the window is larger than the padded input";
  }
  layer.output = {channels, (height - rows.reach()) / rows.stride + 1,
                  (width - columns.reach()) / columns.stride + 1};
  return nullptr;
}

/// `wide` is the side over which the window slides.
const char* check_filters(const Layer& layer, Shape wide, uint32_t lanes) {
  const auto [rows, columns] = window_of(layer);
  if (layer.groups == 0 || layer.input.channels % layer.groups != 0 ||
      layer.filters % layer.groups != 0) {
    return "groups must divide both the input channels and the filters";
  }
  if (!within_element_limit(
          {layer.filters, layer.input.channels / layer.groups, rows.size, columns.size})) {
    return kTooManyWeights;
  }
  return fits_lanes({wide.channels, wide.height + rows.padding(),
                     wide.width + columns.padding() + columns.stride - 1},
                    lanes)
             ? nullptr
             : "a batch of the padded input has more than 2^30 values";
}

const char* resolve_convolutional(Layer& layer, uint32_t lanes) {
  const char* reason = check_filters(layer, layer.input, lanes);
  return reason != nullptr ? reason : resolve_window(layer, layer.filters);
}

const char* resolve_deconvolutional(Layer& layer, uint32_t lanes) {
  const auto spread = [](uint32_t extent, const Slide& slide) {
    const int64_t cells = int64_t{extent - 1} * slide.stride + slide.reach() + slide.overhang -
                          slide.before - slide.after;
    return static_cast<uint32_t>(std::clamp<int64_t>(cells, 0, 2 * kMaxElements));
  };
  const auto [rows, columns] = window_of(layer);
  layer.output = {layer.filters, spread(layer.input.height, rows),
                  spread(layer.input.width, columns)};
  return check_filters(layer, layer.output, lanes);
}

/// Whether each of `count` windows has a cell inside the input.
bool windows_meet_input(const Slide& slide, uint32_t extent, uint32_t count) {
  return slide.before < slide.reach() && (count - 1) * slide.stride < extent + slide.before &&
         (slide.dilation <= extent || slide.before == 0);
}

const char* resolve_pooling(Layer& layer) {
  if (const char* reason = resolve_window(layer, layer.input.channels)) {
    return reason;
  }
  const auto [rows, columns] = window_of(layer);
  return windows_meet_input(rows, layer.input.height, layer.output.height) &&
                 windows_meet_input(columns, layer.input.width, layer.output.width)
             ? nullptr
             : "the padding puts a whole window outside the input";
}

const char* check_groups(const Layer& layer) {
  return layer.groups != 0 && layer.input.size() % layer.groups == 0
             ? nullptr
             : "groups must divide the number of inputs";
}

const char* check_walk(const Layer& layer, Sizes sizes) {
  constexpr uint64_t kMostPoints = uint64_t{1} << 36;
  const Walk& walk = layer.walk;
  const uint32_t outputs = layer.output.size();
  if (walk.points() > kMostPoints) {
    return "the layer has more than 2^36 operations for a sample";
  }
  if (!walk.stays_in(walk.output, outputs) ||
      (layer.kind != LayerKind::shortcut && !walk.stays_in(walk.first, sizes[0])) ||
      (sizes.size() > 1 && !walk.stays_in(walk.second, sizes[1]))) {
    return kStrays;
  }
  Walk results = walk;
  if (layer.kind == LayerKind::matmul) {
    results.extents.back() = 1;
  }
  const bool fills_output = layer.kind == LayerKind::elementwise || layer.kind == LayerKind::matmul;
  return fills_output && !results.covers(walk.output, outputs)
             ? "its walk must meet each value of its output once"
             : nullptr;
}

const char* check_concat(const Layer& layer, Sizes sizes) {
  uint64_t total = 0;
  for (const uint32_t size : sizes) {
    if (layer.groups == 0 || size % layer.groups != 0) {
      return "groups must divide the size of each source";
    }
    total += size;
  }
  return total == layer.output.size() ? nullptr : "its sources do not add up to its output";
}

bool is_given_output(LayerKind kind) {
  using enum LayerKind;
  return kind == parameter || kind == elementwise || kind == matmul || kind == rearrange ||
         kind == concat || kind == crop;
}

bool has_right_sources(LayerKind kind, size_t count) {
  using enum LayerKind;
  return kind == concat                                              ? count >= 1
         : kind == parameter                                         ? count == 0
         : kind == elementwise || kind == matmul || kind == shortcut ? count == 2
                                                                     : count == 1;
}

const char* resolve_output(Layer& layer, Sizes sizes, uint32_t lanes) {
  switch (layer.kind) {
    case LayerKind::convolutional:
      return resolve_convolutional(layer, lanes);
    case LayerKind::deconvolutional:
      return resolve_deconvolutional(layer, lanes);
    case LayerKind::connected:
      layer.output = {layer.filters, 1, 1};
      return within_element_limit({layer.filters, layer.input.size()}) ? nullptr : kTooManyWeights;
    case LayerKind::maxpool:
    case LayerKind::meanpool:
      return resolve_pooling(layer);
    case LayerKind::avgpool:
      layer.output = {layer.input.channels, 1, 1};
      return nullptr;
    case LayerKind::dropout:
      return layer.probability >= 0 && layer.probability < 1
                 ? nullptr
                 : "the probability must be at least 0 and below 1";
    case LayerKind::softmax:
      return layer.temperature > 0 ? check_groups(layer) : "the temperature must be above 0";
    case LayerKind::layer_norm:
    case LayerKind::distribution:
      return check_groups(layer);
    case LayerKind::cost:
      return is_named(layer.cost) ? nullptr : "unknown type of cost";
    case LayerKind::batch_norm:
      layer.filters = layer.input.channels;
      return nullptr;
    case LayerKind::activation:
    case LayerKind::parameter:
      return nullptr;
    case LayerKind::elementwise:
      return is_named(layer.operation) ? check_walk(layer, sizes) : "unknown operation";
    case LayerKind::matmul:
    case LayerKind::rearrange:
    case LayerKind::shortcut:
      return check_walk(layer, sizes);
    case LayerKind::concat:
      return check_concat(layer, sizes);
    case LayerKind::crop:
      return layer.output.channels == layer.input.channels &&
                     layer.output.height <= layer.input.height &&
                     layer.output.width <= layer.input.width
                 ? nullptr
                 : "the crop is larger than its input";
  }
  return "unknown kind of layer";
}

const char* check_settings(const Layer& layer, size_t sources) {
  if (!has_right_sources(layer.kind, sources)) {
    return "the layer has the wrong number of sources";
  }
  if (layer.has_weights() && layer.filters == 0) {
    return "the layer needs at least one output";
  }
  if (layer.has_activation() && !is_named(layer.activation)) {
    return "unknown activation";
  }
  if ((layer.frozen & kFrozenStatistics) != 0 && layer.has_batch_norm() &&
      !layer.is_frozen(Learnt::scales)) {
    return "batch normalisation cannot learn its scales with frozen statistics";
  }
  return layer.has_window() ? check_window(window_of(layer)) : nullptr;
}

}  // namespace

bool within_element_limit(std::initializer_list<uint64_t> factors) {
  uint64_t product = 1;
  for (const uint64_t factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product) || product > kMaxElements) {
      return false;
    }
  }
  return true;
}

Window window_of(const Layer& layer) {
  if (layer.window.rows.size != 0) {
    return layer.window;
  }
  const uint32_t before = layer.has_weights() ? layer.padding : layer.padding / 2;
  const uint32_t after = layer.has_weights() ? layer.padding : layer.padding - before;
  const Slide slide{.size = layer.size, .stride = layer.stride, .before = before, .after = after};
  return {slide, slide};
}

const char* resolve_shapes(Layer& layer, Shape input, Sizes sizes, uint32_t lanes) {
  layer.input = input;
  layer.output = is_given_output(layer.kind) ? layer.output : input;
  const auto check_shape = [lanes](Shape shape, const char* empty, const char* large) {
    return is_empty(shape) || lanes == 0 ? empty : fits_lanes(shape, lanes) ? nullptr : large;
  };
  const auto check_output = [&] {
    return check_shape(layer.output, "the output is empty",
                       "a batch of the output has more than 2^30 values");
  };
  const char* reason =
      check_shape(input, "the input is empty", "a batch of the input has more than 2^30 values");
  reason = reason != nullptr ? reason : check_settings(layer, sizes.size());
  reason = reason != nullptr ? reason : check_output();
  reason = reason != nullptr ? reason : resolve_output(layer, sizes, lanes);
  return reason != nullptr ? reason : check_output();
}

uint64_t multiply_accumulates(const Layer& layer) {
  const Shape narrow = layer.kind == LayerKind::deconvolutional ? layer.input : layer.output;
  return layer.repeats * (layer.kind == LayerKind::matmul ? layer.walk.points()
                          : layer.has_weights()           ? weight_count(layer) * narrow.pixels()
                                                          : 0);
}

}  // namespace edgevp::plan
