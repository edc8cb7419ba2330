// Normalisations, softmax and dropout. Their scales and biases are drafted as a multiplication and
// an addition, which fusion then takes into the layer as it does those of any exporter.

#include <algorithm>
#include <cfloat>
#include <ranges>

#include "models/common/error.h"
#include "platform/formats/onnx/operators.h"
#include "platform/formats/onnx/survey.h"

namespace edgevp::formats::importer {
namespace {

using plan::LayerKind;

constexpr float kDefaultEpsilon = 1e-5F;

/// Drafts a layer that treats each group of these axes by itself.
Value along(Builder& build, Draft draft, const Value& value, const AxisList& axes) {
  const Slab slab = build.slab(value, axes, Need::adjacent);
  build.spend(draft.layer.has_parameters() ? 2 * slab.length : 0);
  draft.layer.groups = slab.outer;
  draft.layer.repeats = slab.inner;
  return build.add(std::move(draft), slab);
}

Value normalise(Builder& build, const Value& value, const AxisList& axes, float epsilon,
                std::string type = "") {
  return along(
      build,
      {.layer = {.kind = LayerKind::layer_norm, .epsilon = epsilon}, .type = std::move(type)},
      value, axes);
}

/// Inputs 1 and 2 are the scales and the biases; `view` fits each to the value.
Value scale_and_shift(const Call& call, const Value& value, const auto& view) {
  const Value scaled = call.build.combine(plan::Operation::multiply, value, view(call.input(1)));
  return call.has_input(2) ? call.build.combine(plan::Operation::add, scaled, view(call.input(2)))
                           : scaled;
}

Value scale_and_shift_channels(const Call& call, const Value& value) {
  return scale_and_shift(
      call, value, [&](const Value& array) { return for_each_channel(call.build, array, value); });
}

Value layer_norm(const Call& call) {
  const Value& value = call.input();
  const AxisList axes =
      axis_range(checked_axis(call.integer("axis", -1), value.rank()), value.rank());
  return scale_and_shift(call,
                         normalise(call.build, value, axes, call.real("epsilon", kDefaultEpsilon)),
                         std::identity());
}

Value instance_norm(const Call& call) {
  const Value& value = call.input();
  const AxisList pixels = axis_range(checked_axis(2, value.rank()), value.rank());
  return scale_and_shift_channels(
      call, normalise(call.build, value, pixels, call.real("epsilon", kDefaultEpsilon)));
}

Value group_norm(const Call& call) {
  const Value& value = call.input();
  const int64_t groups = call.integer("num_groups", 0);
  if (groups <= 0 || value.dim(checked_axis(1, value.rank())) % groups != 0 || value.size() == 0) {
    throw InputError("{} groups do not fit a tensor of {}", groups, shown(value.dims()));
  }
  const Value grouped =
      call.build.reshape(value, {value.dim(0), groups, value.size() / value.dim(0) / groups});
  const Value normalised =
      normalise(call.build, grouped, {2}, call.real("epsilon", kDefaultEpsilon));
  // Before opset 21, the scales and biases are those of the groups.
  return call.input(1).size() == groups
             ? call.build.reshape(scale_and_shift_channels(call, normalised), value.dims())
             : scale_and_shift_channels(call, call.build.reshape(normalised, value.dims()));
}

Value batch_norm(const Call& call) {
  const Value& value = call.input();
  if (call.integer("spatial", 1) == 0) {
    throw InputError("statistics for each pixel are not supported");
  }
  const Slab slab = call.build.slab(value, {checked_axis(1, value.rank())}, Need::in_order);
  const auto channels = static_cast<uint32_t>(slab.length);
  // An epsilon of zero would choose Darknet's arithmetic.
  Draft draft{.layer = {.kind = LayerKind::batch_norm,
                        .filters = channels,
                        .view = {channels, 1, static_cast<uint32_t>(slab.inner)},
                        .epsilon = std::max(call.real("epsilon", kDefaultEpsilon), FLT_MIN),
                        .rolling_weight = 1 - call.real("momentum", 0.9F)},
              .batch_norm = &call.node};
  if (value.rank() == 4 && value.dim(2) * value.dim(3) == slab.inner) {
    draft.layer.view = {channels, static_cast<uint32_t>(value.dim(2)),
                        static_cast<uint32_t>(value.dim(3))};
  }
  for (size_t index = 0; index < draft.statistics.size(); ++index) {
    const auto array = call.build.array_of(
        for_each_channel(call.build, call.input(kFirstStatistic + index), value));
    if (!array) {
      throw InputError("its mean and variance must be initializers or constants");
    }
    draft.statistics[index] = array->values;
  }
  return scale_and_shift_channels(call, call.build.add(std::move(draft), slab));
}

Operator softmax(bool logarithmic) {
  return {[=](const Call& call) {
    const Value& value = call.input();
    const bool flattens = call.opset() < 13;
    const size_t axis = checked_axis(call.integer("axis", flattens ? 1 : -1), value.rank());
    return along(call.build,
                 {.layer = {.kind = LayerKind::distribution, .logarithmic = logarithmic}}, value,
                 axis_range(axis, flattens ? value.rank() : axis + 1));
  }};
}

/// As with batch normalisation, `training_mode` tells only how the model was exported.
Value dropout(const Call& call) {
  const float ratio = call.real_or_input("ratio", 1, 0.5F);
  const Value& value = call.input();
  if (ratio == 0) {
    return value;
  }
  // Repeats must become values of their own, to be dropped one by one.
  const bool repeats = std::ranges::any_of(
      std::views::join(value.axes), [](Piece piece) { return piece.step == 0 && !piece.is_batch; });
  return call.build.add({.layer = {.kind = LayerKind::dropout, .probability = ratio}},
                        {repeats ? call.build.in_order(value) : call.build.packed(value)});
}

}  // namespace

Value for_each_channel(Builder& build, const Value& array, const Value& value) {
  if (array.size() != value.dim(1)) {
    throw InputError("an array of {} does not fit {} channels", shown(array.dims()), value.dim(1));
  }
  Dims dims(value.rank() - 1, 1);
  dims[0] = value.dim(1);
  return build.reshape(array, dims);
}

std::optional<Value> spelled_out_layer_norm(const Call& call) {
  // d / sqrt(mean(d^2) + epsilon), where d is x - mean(x).
  const Survey& survey = call.scope.survey;
  const auto source = [&](const Node* node, size_t input, std::string_view type) {
    return node != nullptr && input < node->inputs.size()
               ? survey.producer(node->inputs[input], type)
               : nullptr;
  };
  const auto number = [&](const Node* node) {
    return node->inputs.size() == 2 ? call.scope.value(node->inputs[1]).uniform() : std::nullopt;
  };
  const Node* centred = source(&call.node, 0, "Sub");
  const Node* mean = source(centred, 1, "ReduceMean");
  const Node* guarded = source(source(&call.node, 1, "Sqrt"), 0, "Add");
  const Node* variance = source(guarded, 0, "ReduceMean");
  const Node* power = source(variance, 0, "Pow");
  const Node* product = source(variance, 0, "Mul");
  const Node* squared = power != nullptr ? source(power, 0, "Sub") : source(product, 0, "Sub");
  if (mean == nullptr || squared == nullptr || squared->inputs != centred->inputs ||
      survey.original(mean->inputs[0]) != survey.original(centred->inputs[0]) || !number(guarded) ||
      (power != nullptr ? number(power) != 2 : source(product, 1, "Sub") != squared)) {
    return std::nullopt;
  }
  const Value& value = call.scope.value(centred->inputs[0]);
  const auto axes_of = [&](const Node* node) {
    const Call reduction{*node, call.scope, call.build};
    AxisList axes = checked_axes(reduction.list_or_input("axes", 1).value_or(Dims{}), value.rank());
    std::ranges::sort(axes);
    return reduction.integer("keepdims", 1) != 0 ? axes : AxisList{};
  };
  const AxisList axes = axes_of(mean);
  if (axes.empty() || value.is_constant() ||
      broadcast_dims(call.input().dims(), call.input(1).dims()) != value.dims() ||
      axes != axes_of(variance)) {
    return std::nullopt;
  }
  return normalise(call.build, value, axes, static_cast<float>(*number(guarded)),
                   "LayerNormalization");
}

Operators layer_operators() {
  return {
      {"BatchNormalization", {.run = batch_norm, .weights = kLaterInputs}},
      {"LayerNormalization", {.run = layer_norm, .weights = kLaterInputs}},
      {"InstanceNormalization", {.run = instance_norm, .weights = kLaterInputs}},
      {"GroupNormalization", {.run = group_norm, .weights = kLaterInputs}},
      {"Softmax", softmax(false)},
      {"LogSoftmax", softmax(true)},
      {"Dropout", {dropout, kLaterInputs}},
  };
}

}  // namespace edgevp::formats::importer
