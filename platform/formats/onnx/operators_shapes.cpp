// Operators that make constants, or only move values.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/common/error.h"
#include "platform/formats/onnx/operators.h"
#include "platform/formats/text.h"

namespace edgevp::formats::importer {
namespace {

Value vector_of(const Dims& numbers) {
  return constant({std::ssize(numbers)}, {numbers.begin(), numbers.end()}, Type::whole);
}

/// Counts a negative place from the end, and brings it into the range.
int64_t clamped_place(int64_t place, int64_t extent, int64_t lowest, int64_t highest) {
  return std::max(lowest, std::min(place < 0 ? place + extent : place, highest));
}

int64_t checked_place(int64_t place, int64_t extent) {
  if (place < -extent || place >= extent) {
    throw InputError("the index {} is outside an axis of size {}", place, extent);
  }
  return place < 0 ? place + extent : place;
}

Value constant_node(const Call& call) {
  for (const auto& [name, attribute] : call.node.attributes) {
    if (attribute.tensor) {
      return constant(attribute.tensor->dims, *attribute.tensor->numbers, attribute.tensor->type);
    }
    if (name.starts_with("value_int") || name.starts_with("value_float")) {
      const Value all = constant({std::ssize(attribute.numbers)}, attribute.numbers,
                                 name.starts_with("value_int") ? Type::whole : Type::float32);
      return name.ends_with('s') ? all : call.build.reshape(all, {});
    }
  }
  throw InputError("it has no value that is made of numbers");
}

Value constant_of_shape(const Call& call) {
  const Value number = call.has("value") ? call.build.reshape(constant_node(call), {}) : scalar(0);
  return expanded(number, call.integers(0));
}

Value shape(const Call& call) {
  const Dims dims = call.input().dims();
  const int64_t rank = std::ssize(dims);
  const int64_t first = clamped_place(call.integer("start", 0), rank, 0, rank);
  const int64_t end = clamped_place(call.integer("end", rank), rank, first, rank);
  return vector_of({dims.begin() + first, dims.begin() + end});
}

Value range(const Call& call) {
  const auto number = [&](size_t index) {
    return call.build.numbers_of(call.build.reshape(call.input(index), {}))[0];
  };
  const double start = number(0);
  const double step = number(2);
  const double count = std::max(std::ceil((number(1) - start) / step), 0.0);
  if (!(count <= plan::kMaxElements)) {
    throw InputError("the range has more than 2^30 values");
  }
  call.build.spend(static_cast<int64_t>(count));
  Numbers numbers;
  while (static_cast<double>(numbers.size()) < count) {
    numbers.push_back(start + static_cast<double>(numbers.size()) * step);
  }
  return constant({std::ssize(numbers)}, numbers, call.input().type);
}

Value triangle(const Call& call) {
  const Value& value = call.input();
  const int64_t rows = value.dim(checked_axis(-2, value.rank()));
  const int64_t columns = value.dim(value.rank() - 1);
  const auto diagonal = static_cast<double>(call.real_or_input("k", 1, 0));
  const double side = call.integer("upper", 1) != 0 ? 1 : -1;
  call.build.spend(rows * columns);
  Numbers keeps;
  for (int64_t at = 0; at < rows * columns; ++at) {
    const int64_t above = at % columns - at / columns;
    keeps.push_back((static_cast<double>(above) - diagonal) * side >= 0);
  }
  const Value mask = constant({rows, columns}, std::move(keeps));
  return value.is_constant()
             ? call.build.fold(value, mask, value.type,
                               [](double x, double keep) { return keep != 0 ? x : 0; })
             : call.build.combine(plan::Operation::multiply, value, mask);
}

Value reshape(const Call& call) {
  const Value& value = call.input();
  Dims dims = call.integers(1);
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] == 0 && call.integer("allowzero", 0) == 0) {
      dims[axis] = value.dim(checked_axis(axis, value.rank()));
    }
  }
  if (const auto open = std::ranges::find(dims, -1); open != dims.end()) {
    *open = 1;
    *open = value.size() / std::max<int64_t>(element_count(dims), 1);
  }
  return call.build.reshape(value, dims);
}

Value flatten(const Call& call) {
  const Dims dims = call.input().dims();
  const int64_t axis = call.integer("axis", 1);
  const auto cut =
      dims.begin() + (axis == std::ssize(dims) ? axis : checked_axis(axis, dims.size()));
  return call.build.reshape(call.input(),
                            {element_count({dims.begin(), cut}), element_count({cut, dims.end()})});
}

Value squeeze(const Call& call) {
  const Value& value = call.input();
  AxisList axes = checked_axes(call.list_or_input("axes", 1).value_or(Dims{}), value.rank());
  if (axes.empty()) {
    axes = axis_range(0, value.rank());
    std::erase_if(axes, [&](size_t axis) { return value.dim(axis) != 1; });
  }
  return squeezed(value, axes);
}

Value unsqueeze(const Call& call) {
  Value value = call.input();
  const Dims given = call.list_or_input("axes", 1).value_or(Dims{});
  element_count(Dims(value.rank() + given.size(), 1));
  AxisList axes = checked_axes(given, value.rank() + given.size());
  std::ranges::sort(axes);
  for (const size_t axis : axes) {
    value = unsqueezed(value, axis);
  }
  return value;
}

Value transpose(const Call& call) {
  const Value& value = call.input();
  Dims reversed(value.rank());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  const Dims order = call.list("perm", reversed);
  if (order.size() != value.rank()) {
    throw InputError("the order {} does not fit a tensor of {}", shown(order), shown(value.dims()));
  }
  return transposed(value, checked_axes(order, value.rank()));
}

Value tile(const Call& call) {
  Value value = call.input();
  const Dims repeats = call.integers(1);
  if (repeats.size() != value.rank() || element_count(repeats) == 0) {
    throw InputError("the repeats {} do not fit a tensor of {}", shown(repeats),
                     shown(value.dims()));
  }
  for (size_t axis = 0; axis < value.rank(); ++axis) {
    value.axes[axis].insert(value.axes[axis].begin(), {repeats[axis], 0});
    value.axes[axis] = merged(value.axes[axis]);
  }
  return value;
}

Value slice(const Call& call) {
  Value value = call.input();
  const Dims starts = call.list_or_input("starts", 1).value_or(Dims{});
  const Dims ends = call.list_or_input("ends", 2).value_or(Dims{});
  Dims first_axes(starts.size());
  std::iota(first_axes.begin(), first_axes.end(), 0);
  const AxisList axes =
      checked_axes(call.list_or_input("axes", 3).value_or(first_axes), value.rank());
  const Dims steps = call.has_input(4) ? call.integers(4) : Dims(starts.size(), 1);
  if (ends.size() != starts.size() || axes.size() != starts.size() ||
      steps.size() != starts.size() || std::ranges::count(steps, 0) != 0) {
    throw InputError("it needs a start, an end and a step other than zero for each axis");
  }
  for (size_t index = 0; index < axes.size(); ++index) {
    const int64_t extent = value.dim(axes[index]);
    const int64_t step = steps[index];
    const int64_t back = step < 0 ? 1 : 0;
    const int64_t first = clamped_place(starts[index], extent, 0, extent - back);
    const int64_t end = clamped_place(ends[index], extent, -back, extent - back);
    const int64_t count =
        std::clamp<int64_t>((end - first + step + (step < 0 ? 1 : -1)) / step, 0, extent);
    value = call.build.slice(value, axes[index], first, count, step);
  }
  return value;
}

std::vector<Value> cut_up(const Call& call, size_t axis, const Dims& sizes) {
  const Value& value = call.input();
  if (std::ranges::any_of(sizes, [](int64_t size) { return size < 0; }) ||
      std::reduce(sizes.begin(), sizes.end()) != value.dim(axis)) {
    throw InputError("the parts {} do not fit an axis of size {}", shown(sizes), value.dim(axis));
  }
  std::vector<Value> parts;
  for (int64_t first = 0; const int64_t size : sizes) {
    parts.push_back(call.build.slice(value, axis, first, size));
    first += size;
  }
  return parts;
}

/// The last part may be smaller.
Dims equal_parts(int64_t extent, int64_t size, int64_t count) {
  if (count > static_cast<int64_t>(kMaxNodes)) {
    throw InputError("it makes {} parts, and the limit is {}", count, kMaxNodes);
  }
  Dims sizes;
  for (int64_t part = 0; part < count; ++part) {
    sizes.push_back(std::clamp<int64_t>(extent - part * size, 0, size));
  }
  return sizes;
}

Value split_node(const Call& call) {
  const size_t axis = checked_axis(call.integer("axis", 0), call.input().rank());
  const int64_t extent = call.input().dim(axis);
  const int64_t count = std::ssize(call.node.outputs);
  const Dims sizes = call.list_or_input("split", 1)
                         .value_or(equal_parts(extent, (extent + count - 1) / count, count));
  if (std::ssize(sizes) != count) {
    throw InputError("it has {} for the parts {}", counted(count, "output"), shown(sizes));
  }
  const std::vector<Value> parts = cut_up(call, axis, sizes);
  for (size_t index = 1; index < parts.size(); ++index) {
    call.set_output(index, parts[index]);
  }
  return parts[0];
}

Value split_to_sequence(const Call& call) {
  const size_t axis = checked_axis(call.integer("axis", 0), call.input().rank());
  const int64_t extent = call.input().dim(axis);
  Dims sizes = call.has_input(1) ? call.integers(1) : Dims{1};
  if ((!call.has_input(1) || call.input(1).rank() == 0) && sizes[0] > 0) {
    sizes = equal_parts(extent, sizes[0], (extent + sizes[0] - 1) / sizes[0]);
  }
  call.build.spend(std::ssize(sizes) * 64);
  std::vector<Value>& parts = call.scope.sequences[call.node.outputs[0]] =
      cut_up(call, axis, sizes);
  if (!call.has_input(1) && call.integer("keepdims", 1) == 0) {
    std::ranges::for_each(parts, [axis](Value& part) { part = squeezed(part, {axis}); });
  }
  return constant({0}, {});
}

Value sequence_at(const Call& call) {
  const auto place =
      static_cast<int64_t>(std::clamp(call.real_or_input("position", 1, 0), -0x1p31F, 0x1p31F));
  const std::vector<Value>& parts =
      call.scope.sequences[call.has_input(0) ? call.node.inputs[0] : ""];
  return parts[checked_place(place, std::ssize(parts))];
}

Value gather(const Call& call) {
  const Value& value = call.input();
  const size_t axis = checked_axis(call.integer("axis", 0), value.rank());
  Dims places = call.integers(1);
  for (int64_t& place : places) {
    place = checked_place(place, value.dim(axis));
  }
  Dims dims = value.dims();
  const Dims inserted = call.input(1).dims();
  dims.insert(dims.erase(dims.begin() + axis), inserted.begin(), inserted.end());
  element_count(dims);
  return call.build.reshape(call.build.take(value, axis, places), dims);
}

Value concat(const Call& call) {
  const size_t axis = checked_axis(call.integer("axis", 1), call.input().rank());
  std::vector<Value> values;
  values.reserve(call.node.inputs.size());
  for (size_t index = 0; index < call.node.inputs.size(); ++index) {
    values.push_back(call.input(index));
  }
  return call.build.concat(std::move(values), axis);
}

/// The element that stands at a place, which may be outside the axis.
int64_t padded_place(const std::string& mode, int64_t place, int64_t extent) {
  if (mode != "edge" && mode != "reflect" && mode != "wrap") {
    throw InputError("the mode {} is not supported", in_quotes(mode));
  }
  if (mode == "edge" || extent == 1) {
    return std::clamp<int64_t>(place, 0, extent - 1);
  }
  const int64_t period = mode == "wrap" ? extent : 2 * (extent - 1);
  place = (place % period + period) % period;
  return place < extent ? place : period - place;
}

Value pad(const Call& call) {
  Value value = call.input();
  const AxisList axes = call.has_input(3) ? checked_axes(call.integers(3), value.rank())
                                          : axis_range(0, value.rank());
  const Dims pads = call.list_or_input("pads", 1).value_or(Dims{});
  const std::string mode = call.text("mode", "constant");
  Dims before(value.rank());
  Dims after(value.rank());
  for (size_t index = 0; index < axes.size(); ++index) {
    const size_t axis = axes[index];
    const auto padding = [&](size_t side) {
      return pads.size() == 2 * axes.size() ? pads[side * axes.size() + index] : INT32_MIN;
    };
    const int64_t first = std::max<int64_t>(-padding(0), 0);
    const int64_t extent = value.dim(axis) - first + std::min<int64_t>(padding(1), 0);
    if (extent <= 0) {
      throw InputError("the pads {} do not fit a tensor of {}", shown(pads),
                       shown(call.input().dims()));
    }
    value = call.build.slice(value, axis, first, extent);
    before[axis] = std::max<int64_t>(padding(0), 0);
    after[axis] = std::max<int64_t>(padding(1), 0);
    if (mode != "constant") {
      call.build.spend(before[axis] + extent + after[axis]);
      Dims places;
      for (int64_t place = -before[axis]; place < extent + after[axis]; ++place) {
        places.push_back(padded_place(mode, place, extent));
      }
      value = call.build.take(value, axis, places);
    }
  }
  return mode != "constant"
             ? value
             : call.build.pad(value, before, after, call.real_or_input("value", 2, 0));
}

/// Gives the input of DepthToSpace or SpaceToDepth, and the side of its blocks.
std::pair<Dims, int64_t> blocks_of(const Call& call) {
  const int64_t side = call.integer("blocksize", 0);
  if (call.input().rank() != 4 || side < 1 || side > plan::kMaxWindow) {
    throw InputError("blocks of {} do not fit a tensor of {}", side, shown(call.input().dims()));
  }
  return {call.input().dims(), side};
}

Value depth_to_space(const Call& call) {
  const auto [dims, side] = blocks_of(call);
  const int64_t channels = dims[1] / (side * side);
  const Value blocks =
      call.text("mode", "DCR") == "DCR"
          ? transposed(
                call.build.reshape(call.input(), {dims[0], side, side, channels, dims[2], dims[3]}),
                {0, 3, 4, 1, 5, 2})
          : transposed(
                call.build.reshape(call.input(), {dims[0], channels, side, side, dims[2], dims[3]}),
                {0, 1, 4, 2, 5, 3});
  return call.build.reshape(blocks, {dims[0], channels, dims[2] * side, dims[3] * side});
}

Value space_to_depth(const Call& call) {
  const auto [dims, side] = blocks_of(call);
  const Value blocks = call.build.reshape(
      call.input(), {dims[0], dims[1], dims[2] / side, side, dims[3] / side, side});
  return call.build.reshape(transposed(blocks, {0, 3, 5, 1, 2, 4}),
                            {dims[0], dims[1] * side * side, dims[2] / side, dims[3] / side});
}

/// Exporters write one where they do not know a size, as for a squeeze.
Value branch(const Call& call) {
  const Attribute& graph =
      call.attribute(call.real_or_input("cond", 0, 0) != 0 ? "then_branch" : "else_branch");
  if (graph.results.size() != call.node.outputs.size()) {
    throw InputError("its branch does not give all its outputs");
  }
  for (const Node& node : graph.nodes) {
    // The layers of those with a state would have no place in the file to return it to.
    if (node.outputs.empty() || node.type == "BatchNormalization") {
      throw InputError("its branch cannot hold the node {}", in_quotes(node.name));
    }
    call.scope.run(node);
  }
  for (size_t index = 1; index < graph.results.size(); ++index) {
    call.set_output(index, call.scope.value(graph.results[index]));
  }
  return call.scope.value(graph.results[0]);
}

}  // namespace

Operators shape_operators() {
  return {
      {"Constant", {constant_node}},
      {"ConstantOfShape", {constant_of_shape, kAllInputs}},
      {"Range", {range, kAllInputs}},
      {"Shape", {.run = shape, .unread = kAllInputs}},
      {"Size",
       {.run =
            [](const Call& call) {
              return scalar(static_cast<double>(call.input().size()), Type::whole);
            },
        .unread = kAllInputs}},
      {"Identity", {[](const Call& call) { return call.input(); }}},
      {"If", {branch, kFirstInput}},
      {"Reshape", {reshape, kLaterInputs}},
      {"Flatten", {flatten}},
      {"Squeeze", {squeeze, kLaterInputs}},
      {"Unsqueeze", {unsqueeze, kLaterInputs}},
      {"Transpose", {transpose}},
      {"Expand",
       {[](const Call& call) {
          return expanded(call.input(), broadcast_dims(call.input().dims(), call.integers(1)));
        },
        kLaterInputs}},
      {"Tile", {tile, kLaterInputs}},
      {"Slice", {slice, kLaterInputs}},
      {"Split", {split_node, kLaterInputs}},
      {"SplitToSequence", {split_to_sequence, kLaterInputs}},
      {"SequenceAt", {sequence_at, kLaterInputs}},
      {"Gather", {gather, kLaterInputs}},
      {"Concat", {concat}},
      {"Pad", {pad, kLaterInputs}},
      {"Trilu", {triangle, kLaterInputs}},
      {"DepthToSpace", {depth_to_space}},
      {"SpaceToDepth", {space_to_depth}},
  };
}

}  // namespace edgevp::formats::importer
