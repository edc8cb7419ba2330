// Convolutions, pooling and resizing.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/common/error.h"
#include "platform/formats/onnx/operators.h"
#include "platform/formats/text.h"

namespace edgevp::formats::importer {
namespace {

using plan::LayerKind;

const Value& image_of(const Call& call) {
  const Value& image = call.input();
  if (image.rank() != 3 && image.rank() != 4) {
    throw InputError("only one and two dimensions are supported, and its input is {}",
                     shown(image.dims()));
  }
  return image;
}

uint32_t window_number(int64_t number, int64_t least) {
  if (number < least || number > plan::kMaxWindow) {
    throw InputError("its window has a size, stride or padding of {}; that must be from {} to {}",
                     number, least, plan::kMaxWindow);
  }
  return number;
}

/// Shares padding between the two ends. The odd cell goes to the end, if not `leads`.
void share_padding(plan::Slide& slide, int64_t total, bool leads) {
  slide.before = window_number((total + leads) / 2, 0);
  slide.after = total - slide.before;
}

plan::Slide slide_of(const Call& call, LayerKind kind, size_t axis, const Dims& kernel) {
  const auto entry = [&](const char* name, int64_t otherwise, size_t lists = 1, size_t list = 0) {
    const Dims numbers = call.list(name, Dims(lists * kernel.size(), otherwise));
    if (numbers.size() != lists * kernel.size()) {
      throw InputError("its {} {} do not fit a window of {}", name, shown(numbers), shown(kernel));
    }
    return window_number(numbers[list * kernel.size() + axis], otherwise);
  };
  const int64_t extent = call.input().dim(axis + 2);
  const std::string automatic = call.text("auto_pad", "NOTSET");
  const bool keeps_size = automatic.starts_with("SAME_");
  plan::Slide slide{.size = window_number(kernel[axis], 1),
                    .stride = entry("strides", 1),
                    .dilation = entry("dilations", 1)};
  if (automatic == "NOTSET" || automatic.empty()) {
    slide.before = entry("pads", 0, 2, 0);
    slide.after = entry("pads", 0, 2, 1);
  } else if (!keeps_size && automatic != "VALID") {
    throw InputError("auto_pad cannot be {}", in_quotes(automatic));
  }
  const auto span = [&](int64_t windows) { return (windows - 1) * slide.stride + slide.reach(); };

  if (kind == LayerKind::deconvolutional) {
    slide.overhang = entry("output_padding", 0);
    const Dims wanted = call.list("output_shape");
    if (keeps_size || wanted.size() >= kernel.size()) {
      const int64_t size = wanted.size() < kernel.size()
                               ? extent * slide.stride
                               : wanted[wanted.size() - kernel.size() + axis];
      const int64_t excess = span(extent) + slide.overhang - size;
      share_padding(slide, std::max<int64_t>(excess, 0), automatic != "SAME_UPPER");
      slide.overhang = window_number(slide.overhang - std::min<int64_t>(excess, 0), 0);
    }
  } else if (keeps_size) {
    const int64_t windows = (extent + slide.stride - 1) / slide.stride;
    share_padding(slide, std::max<int64_t>(span(windows) - extent, 0), automatic == "SAME_LOWER");
  } else if (call.integer("ceil_mode", 0) != 0) {
    // A last window that is cut short counts, if it starts before the input's end.
    const int64_t padded = extent + slide.padding();
    const int64_t windows = (padded - slide.reach() + slide.stride - 1) / slide.stride + 1;
    if ((windows - 1) * slide.stride < extent + slide.before) {
      slide.overhang = std::max<int64_t>(span(windows) - padded, 0);
    }
  }
  return slide;
}

/// Gives the layer its window and its shapes. A signal is an image of one row.
void fit_window(const Call& call, plan::Layer& layer, const Dims& kernel) {
  const Dims dims = call.input().dims();
  if (kernel.size() + 2 != dims.size() || element_count(dims) == 0) {
    throw InputError("a window of {} does not fit an input of {}", shown(kernel), shown(dims));
  }
  const bool has_rows = kernel.size() == 2;
  layer.window = {has_rows ? slide_of(call, layer.kind, 0, kernel) : plan::Slide{.size = 1},
                  slide_of(call, layer.kind, kernel.size() - 1, kernel)};
  layer.view = {static_cast<uint32_t>(dims[1]), static_cast<uint32_t>(has_rows ? dims[2] : 1),
                static_cast<uint32_t>(dims.back())};
  if (const char* reason = plan::resolve(layer, layer.view, 1)) {
    throw InputError("with an input of {}, {}", shown(dims), reason);
  }
}

/// Of a layer that `fit_window` has seen, without the samples.
Dims output_dims(const plan::Layer& layer, size_t rank) {
  const auto [channels, height, width] = layer.output;
  return rank == 4 ? Dims{channels, height, width} : Dims{channels, width};
}

Value slide_over(const Call& call, Draft draft) {
  const size_t rank = call.input().rank();
  const Dims dims = output_dims(draft.layer, rank);
  return call.build.add(std::move(draft),
                        call.build.slab(call.input(), axis_range(1, rank), Need::in_order), dims);
}

/// For filters that are computed, as by weight normalisation: a product with the windows' cells.
Value convolve_as_product(const Call& call, const plan::Layer& layer) {
  Builder& build = call.build;
  const auto [rows, columns] = layer.window;
  const int64_t samples = call.input().dim(0);
  const int64_t groups = layer.groups;
  Value image = build.reshape(call.input(),
                              {samples, layer.view.channels, layer.view.height, layer.view.width});
  image =
      build.pad(image, {0, 0, rows.before, columns.before}, {0, 0, rows.after, columns.after}, 0);
  const Slab slab = build.slab(image, {1, 2, 3}, Need::in_order);
  const int64_t cell = slab.inner;
  const int64_t row = cell * image.dim(3);
  const int64_t channel = row * image.dim(2);
  const int64_t channels = image.dim(1) / groups;
  Value cells = slab.value;
  cells.axes = {cells.axes[0], merged({{groups, channel * channels}}),
                merged({{channels, channel},
                        {rows.size, row * rows.dilation},
                        {columns.size, cell * columns.dilation}}),
                merged({{layer.output.height, row * rows.stride},
                        {layer.output.width, cell * columns.stride}})};
  const Value filters =
      build.reshape(call.input(1), {groups, layer.filters / groups, cells.dim(2)});
  Dims dims = output_dims(layer, call.input().rank());
  dims.insert(dims.begin(), samples);
  return build.reshape(build.product(filters, cells), dims);
}

Value convolve(const Call& call, LayerKind kind) {
  const Value& image = image_of(call);
  const Dims dims = call.input(1).dims();
  const int64_t groups = call.integer("group", 1);
  const bool spreads = kind == LayerKind::deconvolutional;
  if (dims.size() != image.rank() || groups < 1 || groups > image.dim(1) ||
      image.dim(1) != (spreads ? dims[0] : dims[1] * groups)) {
    throw InputError("weights of {} in {} do not fit an input of {}", shown(dims),
                     counted(std::max<int64_t>(groups, 0), "group"), shown(image.dims()));
  }
  const Dims kernel(dims.begin() + 2, dims.end());
  if (call.list("kernel_shape", kernel) != kernel) {
    throw InputError("its kernel_shape does not fit weights of {}", shown(dims));
  }
  Draft draft{.layer = {.kind = kind,
                        .filters = static_cast<uint32_t>(spreads ? element_count({dims[1], groups})
                                                                 : dims[0]),
                        .groups = static_cast<uint32_t>(groups)}};
  fit_window(call, draft.layer, kernel);
  std::optional<Array> weights = call.build.array_of(call.input(1));
  if (!weights && spreads) {
    throw InputError(
        "its weights must be an initializer that no other node reads in another order");
  }
  if (weights) {
    draft[plan::Learnt::weights] = std::move(*weights);
  }
  const Value result =
      weights ? slide_over(call, std::move(draft)) : convolve_as_product(call, draft.layer);
  return call.has_input(2) ? call.build.combine(plan::Operation::add, result,
                                                for_each_channel(call.build, call.input(2), result))
                           : result;
}

Value pool(const Call& call, LayerKind kind) {
  image_of(call);
  plan::Layer layer{.kind = kind, .counts_padding = call.integer("count_include_pad", 0) != 0};
  fit_window(call, layer, call.list("kernel_shape"));
  return slide_over(call, {.layer = layer});
}

/// Where a cell of a resized axis lies in the original.
double origin_of(const Call& call, double place, double before, double after, double scale) {
  const std::string mode =
      call.text("coordinate_transformation_mode",
                call.opset() < 11 || call.node.type == "Upsample" ? "asymmetric" : "half_pixel");
  if (mode == "asymmetric") {
    return place / scale;
  }
  if (mode == "align_corners") {
    return after == 1 ? 0 : place * (before - 1) / (after - 1);
  }
  if (mode == "tf_half_pixel_for_nn") {
    return (place + 0.5) / scale;
  }
  if (mode != "half_pixel" && mode != "pytorch_half_pixel") {
    throw InputError("the coordinate_transformation_mode {} is not supported", in_quotes(mode));
  }
  return mode == "pytorch_half_pixel" && after == 1 ? 0 : (place + 0.5) / scale - 0.5;
}

double nearest_to(const Call& call, double origin) {
  const std::string mode =
      call.text("nearest_mode", call.opset() < 11 ? "floor" : "round_prefer_floor");
  return mode == "floor"               ? std::floor(origin)
         : mode == "ceil"              ? std::ceil(origin)
         : mode == "round_prefer_ceil" ? std::floor(origin + 0.5)
                                       : std::ceil(origin - 0.5);
}

Value resize_axis(const Call& call, const Value& value, size_t axis, int64_t after, double scale) {
  const int64_t before = value.dim(axis);
  const bool is_nearest = call.text("mode", "nearest") == "nearest";
  call.build.spend(element_count({is_nearest ? 1 : before, after}));
  Dims places;
  Numbers shares(is_nearest ? 0 : before * after);
  for (int64_t place = 0; place < after; ++place) {
    // Runtimes work this out in single precision, which decides some ties.
    const double origin =
        std::clamp<float>(origin_of(call, place, before, after, scale), 0, before - 1);
    places.push_back(std::min<int64_t>(is_nearest ? nearest_to(call, origin) : origin, before - 1));
    if (!is_nearest) {
      const double share = origin - static_cast<double>(places.back());
      shares[places.back() * after + place] = 1 - share;
      shares[std::min(places.back() + 1, before - 1) * after + place] += share;
    }
  }
  return is_nearest ? call.build.take(value, axis, places)
                    : call.build.blend(value, axis, constant({before, after}, std::move(shares)));
}

Value resize(const Call& call) {
  Value value = call.input();
  const std::string mode = call.text("mode", "nearest");
  if ((mode != "nearest" && mode != "linear" && mode != "bilinear") ||
      call.integer("antialias", 0) != 0 ||
      call.text("keep_aspect_ratio_policy", "stretch") != "stretch") {
    throw InputError(
        "only the modes nearest and linear are supported, without antialias or a kept aspect "
        "ratio");
  }
  const AxisList axes = call.has("axes") ? checked_axes(call.list("axes"), value.rank())
                                         : axis_range(0, value.rank());
  const bool has_sizes = call.has_input(3) && call.input(3).size() != 0;
  const Numbers given = call.has("scales") ? call.attribute("scales").numbers
                                           : call.numbers(has_sizes                      ? 3
                                                          : call.node.inputs.size() == 2 ? 1
                                                                                         : 2);
  for (size_t index = 0; index < axes.size(); ++index) {
    const auto before = static_cast<double>(value.dim(axes[index]));
    const double number = given.size() == axes.size() ? given[index] : 0;
    const double after = std::floor(has_sizes ? number : static_cast<float>(before * number));
    if (!(after >= 1 && after <= plan::kMaxElements) || value.size() == 0) {
      throw InputError("its sizes or scales do not fit a tensor of {}", shown(call.input().dims()));
    }
    if (const double scale = has_sizes ? after / before : number; scale != 1) {
      value = resize_axis(call, value, axes[index], static_cast<int64_t>(after), scale);
    }
  }
  return value;
}

}  // namespace

Operators window_operators() {
  const auto with = [](Value (*run)(const Call&, LayerKind), LayerKind kind) {
    return Operator{.run = [=](const Call& call) { return run(call, kind); },
                    .weights = kLaterInputs};
  };
  return {
      {"Conv", with(convolve, LayerKind::convolutional)},
      {"ConvTranspose", with(convolve, LayerKind::deconvolutional)},
      {"MaxPool", with(pool, LayerKind::maxpool)},
      {"AveragePool", with(pool, LayerKind::meanpool)},
      {"Resize", {resize, kLaterInputs}},
      {"Upsample", {resize, kLaterInputs}},
  };
}

}  // namespace edgevp::formats::importer
