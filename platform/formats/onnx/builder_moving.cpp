// How the builder moves values.

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "models/common/error.h"
#include "platform/formats/onnx/builder.h"

namespace edgevp::formats::importer {
namespace {

using plan::LayerKind;

/// Places that are a constant step apart.
struct Run {
  int64_t first;
  int64_t count = 1;
  int64_t step = 1;
};

std::vector<Run> runs_of(const std::vector<int64_t>& places) {
  std::vector<Run> runs;
  for (const int64_t place : places) {
    if (runs.empty() || (runs.back().count > 1 &&
                         place != runs.back().first + runs.back().count * runs.back().step)) {
      runs.push_back({place});
    } else if (++runs.back().count == 2) {
      runs.back().step = place - runs.back().first;
    }
  }
  return runs;
}

}  // namespace

Value Builder::reshape(const Value& value, const Dims& dims) {
  std::optional<Value> result = reshaped_view(value, dims);
  result = result ? result : reshaped_view(in_order(value), dims);
  return result ? *result : throw MixesSamples{};
}

Value Builder::slice(const Value& value, size_t axis, int64_t first, int64_t count, int64_t step) {
  const std::optional<Value> result = sliced_view(value, axis, first, count, step);
  return result ? *result : *sliced_view(in_order(value), axis, first, count, step);
}

Value Builder::take_constants(const Value& value, size_t axis, const std::vector<int64_t>& places) {
  const Value rows = swapped(value, 0, axis);
  Dims dims = rows.dims();
  dims[0] = std::ssize(places);
  spend(element_count(dims));
  const Numbers all = numbers_of(rows);
  const int64_t length = rows.size() / rows.dim(0);
  Numbers taken;
  for (const int64_t place : places) {
    std::copy_n(all.begin() + place * length, length, std::back_inserter(taken));
  }
  return swapped(constant(dims, std::move(taken), value.type), 0, axis);
}

Value Builder::take(const Value& value, size_t axis, const std::vector<int64_t>& places) {
  const auto count = static_cast<int64_t>(places.size());
  const int64_t extent = value.dim(axis);
  if (count == 0 || value.size() == 0) {
    return slice(value, axis, 0, count);
  }
  // Each element several times, as in upsampling.
  bool stretches = count % extent == 0;
  for (int64_t at = 0; stretches && at < count; ++at) {
    stretches = places[at] == at / (count / extent);
  }
  if (stretches) {
    Value result = value;
    result.axes[axis].push_back({count / extent, 0});
    result.axes[axis] = merged(result.axes[axis]);
    return result;
  }
  const std::vector<Run> runs = runs_of(places);
  if (runs.size() <= plan::kMaxSources) {
    std::vector<Value> parts(runs.size());
    std::ranges::transform(runs, parts.begin(), [&](const Run& run) {
      return slice(value, axis, run.first, run.count, run.step);
    });
    return concat(std::move(parts), axis);
  }
  if (value.is_constant()) {
    return take_constants(value, axis, places);
  }
  spend(element_count({extent, count}));
  Numbers choices(extent * count);
  for (int64_t at = 0; at < count; ++at) {
    choices[places[at] * count + at] = 1;
  }
  return blend(value, axis, constant({extent, count}, std::move(choices)));
}

Value Builder::concat_constants(const std::vector<Value>& values, size_t axis) {
  Dims dims = values[0].dims();
  const int64_t groups = element_count({dims.begin(), dims.begin() + axis});
  std::vector<Numbers> parts;
  dims[axis] = 0;
  for (const Value& value : values) {
    parts.push_back(numbers_of(value));
    dims[axis] += value.dim(axis);
  }
  Numbers numbers;
  for (int64_t group = 0; group < groups; ++group) {
    for (const Numbers& part : parts) {
      const auto count = static_cast<int64_t>(part.size()) / groups;
      numbers.insert(numbers.end(), part.begin() + group * count,
                     part.begin() + (group + 1) * count);
    }
  }
  return constant(dims, std::move(numbers), values[0].type);
}

Value Builder::concat(std::vector<Value> values, size_t axis) {
  Dims dims = values[0].dims();
  int64_t total = 0;
  for (const Value& value : values) {
    dims[axis] = axis < value.rank() ? value.dim(axis) : 0;
    if (value.dims() != dims) {
      throw InputError("the shapes {} and {} cannot be joined along axis {}",
                       shown(values[0].dims()), shown(value.dims()), axis);
    }
    total += dims[axis];
  }
  dims[axis] = total;
  if (element_count(dims) == 0) {
    return constant(dims, {}, values[0].type);
  }
  std::erase_if(values, [](const Value& value) { return value.size() == 0; });
  if (values.size() == 1) {
    return values[0];
  }
  if (std::ranges::all_of(values, &Value::is_constant)) {
    return concat_constants(values, axis);
  }
  if (values.size() > plan::kMaxSources) {
    std::vector<Value> groups;
    for (size_t first = 0; first < values.size(); first += plan::kMaxSources) {
      const size_t end = std::min<size_t>(first + plan::kMaxSources, values.size());
      groups.push_back(concat({values.begin() + first, values.begin() + end}, axis));
    }
    return concat(std::move(groups), axis);
  }

  std::vector<Value*> parts;
  for (Value& value : values) {
    require_one_sample(value, {axis});
    parts.push_back(&(value = in_layer(value)));
  }
  const AxisList others = other_axes(dims.size(), {axis});
  align(parts, others);
  // Every part takes the leader's order in memory.
  Value result = values[leader(parts)];
  const Pieces pieces = pieces_of(result, others);
  Pieces sorted = pieces;
  sort_slowest_first(sorted);
  const int64_t own_step =
      result.axes[axis].empty() ? INT64_MAX : std::abs(result.axes[axis][0].step);
  const auto outer = std::ranges::count_if(sorted, [&](const Piece* piece) {
    return piece->step == 0 || std::abs(piece->step) > own_step;
  });
  const auto order_of = [&](Value& value) {
    const Pieces around = pieces_of(value, others);
    Pieces order;
    for (const Piece* piece : sorted) {
      order.push_back(around[std::ranges::find(pieces, piece) - pieces.begin()]);
    }
    const Pieces own = pieces_of(value, {axis});
    order.insert(order.begin() + outer, own.begin(), own.end());
    return order;
  };
  Draft draft{.layer = {.kind = LayerKind::concat}, .size = 1};
  for (Value& value : values) {
    store(value, order_of(value));
    draft.sources.push_back(value.layer);
  }
  result.axes[axis] = {{total, 0}};
  for (Piece* piece : order_of(result) | std::views::reverse) {
    piece->step = std::exchange(draft.size, draft.size * piece->extent);
  }
  draft.layer.groups = draft.size / (total * result.axes[axis][0].step);
  return {.layer = append(std::move(draft)), .axes = result.axes};
}

Value Builder::pad(Value value, const Dims& before, const Dims& after, float fill) {
  Dims dims = value.dims();
  AxisList axes = axis_range(0, dims.size());
  std::erase_if(axes, [&](size_t axis) { return before[axis] + after[axis] == 0; });
  if (axes.empty()) {
    return value;
  }
  require_one_sample(value, axes);
  value = in_layer(value);
  if (std::ranges::any_of(axes, [&](size_t axis) { return merged(value.axes[axis]).size() > 1; })) {
    value = in_order(value);
  }
  for (const size_t axis : axes) {
    dims[axis] += before[axis] + after[axis];
    value.axes[axis] = merged(value.axes[axis]);
    value.axes[axis].resize(1);
  }
  element_count(dims);
  Pieces order = pieces_of(value);
  sort_slowest_first(order);
  std::vector<Loop> loops(order.size());
  int64_t size = 1;
  int64_t start = 0;
  for (size_t index = order.size(); index-- > 0; size *= order[index]->extent) {
    Piece& piece = *order[index];
    loops[index] = {.extent = piece.extent, .first = piece.step, .output = size};
    piece.step = size;
    for (const size_t axis : axes) {
      if (value.axes[axis].data() == &piece) {
        piece.extent = dims[axis];
        start += before[axis] * size;
      }
    }
  }
  plan::Layer layer{
      .kind = LayerKind::rearrange, .walk = walk_of(loops, value.start, 0), .fill = fill};
  layer.walk.output.start = start;
  return {.layer = append_walk(layer, {value.layer}, size), .axes = value.axes};
}

}  // namespace edgevp::formats::importer
