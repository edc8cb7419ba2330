// The builder's arithmetic.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "models/common/error.h"
#include "platform/formats/onnx/builder.h"

namespace edgevp::formats::importer {
namespace {

/// An operation with one number, as a function of its other operand.
std::optional<Function> with_number(plan::Operation operation, float number, bool is_second) {
  using enum plan::Activation;
  switch (operation) {
    case plan::Operation::add:
      return Function{affine, 1, number};
    case plan::Operation::subtract:
      return is_second ? Function{affine, 1, -number} : Function{affine, -1, number};
    case plan::Operation::multiply:
      return Function{affine, number};
    case plan::Operation::divide:
      return is_second ? std::optional(Function{affine, 1 / number}) : std::nullopt;
    case plan::Operation::power:
      return is_second ? std::optional(Function{number == 0.5F ? sqrt : power, number})
                       : std::nullopt;
    default:
      return std::nullopt;
  }
}

/// The one piece of an axis that has no more.
Piece only_piece(const Axis& axis) {
  return axis.empty() ? Piece{} : axis[0];
}

}  // namespace

Value Builder::apply(const Value& value, Function function) {
  if (value.is_constant()) {
    return fold(value, scalar(0), value.type, [=](double x, double) { return function(x); });
  }
  if (function.activation == plan::Activation::affine && function.alpha == 1 &&
      function.beta == 0) {
    return value;
  }
  return add({.layer = {.kind = plan::LayerKind::activation,
                        .activation = function.activation,
                        .alpha = function.alpha,
                        .beta = function.beta}},
             {packed(value)});
}

Value Builder::combine(plan::Operation operation, const Value& first, const Value& second) {
  if (first.is_constant() && second.is_constant()) {
    return fold(first, second, first.type,
                [=](double a, double b) { return operate(operation, a, b); });
  }
  const Dims dims = broadcast_dims(first.dims(), second.dims());
  if (const auto number = second.is_constant() ? second.uniform() : first.uniform()) {
    if (const auto function = with_number(operation, *number, second.is_constant())) {
      return expanded(apply(second.is_constant() ? first : second, *function), dims);
    }
  }
  return elementwise(operation, in_layer(expanded(first, dims)), in_layer(expanded(second, dims)));
}

Value Builder::elementwise(plan::Operation operation, Value first, Value second) {
  const std::array operands{&first, &second};
  align(operands, axis_range(0, first.rank()));
  if (pieces_of(first).size() > plan::kMaxRank) {
    first = simplified(first);
    second = simplified(second);
    align(operands, axis_range(0, first.rank()));
  }
  Value result = *operands[leader(operands)];
  const std::array pieces{pieces_of(first), pieces_of(second), pieces_of(result)};
  Pieces order = pieces[2];
  sort_slowest_first(order);
  std::vector<Loop> loops;
  int64_t size = 1;
  for (Piece* piece : order | std::views::reverse) {
    const size_t index = std::ranges::find(pieces[2], piece) - pieces[2].begin();
    const Loop loop{piece->extent, pieces[0][index]->step, pieces[1][index]->step, size};
    if (loop.first != 0 || loop.second != 0) {
      loops.insert(loops.begin(), loop);
      piece->step = std::exchange(size, size * piece->extent);
    }
  }
  const plan::Layer layer{.kind = plan::LayerKind::elementwise,
                          .walk = walk_of(loops, first.start, second.start),
                          .operation = operation};
  return {.layer = append_walk(layer, {first.layer, second.layer}, size), .axes = result.axes};
}

Value Builder::sum(Value value, const AxisList& axes, double factor) {
  require_one_sample(value, axes);
  value = in_layer(value);
  const Pieces summed = pieces_of(value, axes);
  Pieces order = pieces_of(value);
  sort_slowest_first(order);
  std::vector<Loop> loops;
  int64_t size = 1;
  for (Piece* piece : order | std::views::reverse) {
    if (std::ranges::count(summed, piece) != 0) {
      loops.insert(loops.begin(), {.extent = piece->extent, .first = piece->step});
    } else if (piece->step != 0) {
      loops.insert(loops.begin(), {.extent = piece->extent, .first = piece->step, .output = size});
      piece->step = std::exchange(size, size * piece->extent);
    }
  }
  for (const size_t axis : axes) {
    value.axes[axis].clear();
  }
  const plan::Layer layer{.kind = plan::LayerKind::rearrange,
                          .walk = walk_of(loops, value.start, 0),
                          .factors = {static_cast<float>(factor), 1}};
  return {.layer = append_walk(layer, {value.layer}, size), .axes = value.axes};
}

std::optional<Value> Builder::connected(const Value& value, const Value& matrix) {
  const size_t last = value.rank() - 1;
  const int64_t depth = value.dim(last);
  const int64_t outputs = matrix.dim(last);
  if (matrix.size() != depth * outputs || !is_weights(matrix)) {
    return std::nullopt;
  }
  const Array weights = *array_of(matrix);
  // The weights take the order in which the inputs lie, which then need not move.
  const Slab inputs = slab(value, {last}, Need::slowest);
  const std::vector<int64_t> places = offsets_of({.axes = {inputs.value.axes[last]}});
  std::vector<int64_t> order(depth * outputs);
  Draft draft{
      .layer = {.kind = plan::LayerKind::connected, .filters = static_cast<uint32_t>(outputs)}};

  for (int64_t input = 0; input < depth; ++input) {
    for (int64_t output = 0; output < outputs; ++output) {
      order[output * depth + places[input] / inputs.inner] = input * outputs + output;
    }
  }
  draft[plan::Learnt::weights] = weights.at(order);
  return add(std::move(draft), inputs, {outputs});
}

Value Builder::matmul(Value first, Value second, double factor) {
  const size_t columns = first.rank() - 1;
  const size_t rows = columns - 1;
  require_one_sample(first, {columns});
  require_one_sample(second, {rows});
  // A walk has one loop for each side of the matrices, and few to count them.
  for (Value* value : {&first, &second}) {
    *value = in_layer(*value);
    std::ranges::transform(value->axes, value->axes.begin(), merged);
    if (pieces_of(*value, {rows}).size() > 1 || pieces_of(*value, {columns}).size() > 1 ||
        pieces_of(*value, axis_range(0, rows)).size() > plan::kMaxRank - 3) {
      *value = simplified(*value);
    }
  }
  align(std::array{&first, &second}, axis_range(0, rows));

  // The columns come before the rows, as a connected layer or a softmax then wants them.
  Value result = first;
  result.axes[columns] = second.axes[columns];
  if (result.batch_pieces() > 1) {
    throw MixesSamples{};
  }
  int64_t size = 1;
  std::vector<Loop> loops;
  const auto place = [&](Piece& piece, int64_t first_step, int64_t second_step) {
    const Loop loop{piece.extent, first_step, second_step, size};
    piece.step = std::exchange(size, size * piece.extent);
    return loop;
  };
  // The fastest piece of each side makes the matrices, and the others count more of them.
  std::array<Loop, 2> sides;
  for (const size_t axis : {rows, columns}) {
    for (Piece* piece : pieces_of(result, {axis}) | std::views::reverse) {
      if (piece->step != 0) {
        const Loop loop =
            place(*piece, axis == rows ? piece->step : 0, axis == rows ? 0 : piece->step);
        Loop& side = sides[axis - rows];
        side.extent == 1 ? void(side = loop) : void(loops.insert(loops.begin(), loop));
      }
    }
  }
  const Pieces others = pieces_of(second, axis_range(0, rows));
  const Pieces own = pieces_of(result, axis_range(0, rows));
  for (size_t index = own.size(); index-- > 0;) {
    if (own[index]->step != 0 || others[index]->step != 0) {
      loops.insert(loops.begin(), place(*own[index], own[index]->step, others[index]->step));
    }
  }
  loops.insert(loops.end(), sides.begin(), sides.end());
  loops.push_back({first.dim(columns), only_piece(first.axes[columns]).step,
                   only_piece(second.axes[rows]).step});
  const plan::Layer layer{.kind = plan::LayerKind::matmul,
                          .walk = walk_of(loops, first.start, second.start, 3),
                          .factors = {static_cast<float>(factor), 1}};
  return {.layer = append_walk(layer, {first.layer, second.layer}, size), .axes = result.axes};
}

Value Builder::product(Value first, Value second) {
  if (first.rank() == 0 || second.rank() == 0 || first.size() == 0 || second.size() == 0 ||
      first.dim(first.rank() - 1) != second.dim(std::max<size_t>(second.rank(), 2) - 2)) {
    throw InputError("the shapes {} and {} do not fit a matrix product", shown(first.dims()),
                     shown(second.dims()));
  }
  if (second.rank() == 1) {
    const Value result = product(first, unsqueezed(second, 1));
    return squeezed(result, {result.rank() - 1});
  }
  if (first.rank() == 1) {
    const Value result = product(unsqueezed(first, 0), second);
    return squeezed(result, {result.rank() - 2});
  }
  const double factor = std::exchange(first.scale, 1) * std::exchange(second.scale, 1);
  const size_t rank = std::max(first.rank(), second.rank());
  for (Value* value : {&first, &second}) {
    value->axes.insert(value->axes.begin(), rank - value->rank(), Axis{});
  }
  const auto flipped = [rank](const Value& value) { return swapped(value, rank - 2, rank - 1); };
  const Function scaled{plan::Activation::affine, static_cast<float>(factor)};
  Dims left = first.dims();
  Dims right = second.dims();
  const Dims stack =
      broadcast_dims({left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
  std::ranges::copy(stack, left.begin());
  std::ranges::copy(stack, right.begin());
  Dims dims = left;
  dims.back() = right.back();
  element_count(dims);

  if (first.is_constant() && second.is_constant()) {
    const Numbers terms = numbers_of(combine(plan::Operation::multiply, unsqueezed(first, rank - 1),
                                             unsqueezed(flipped(second), rank - 2)));
    Numbers sums(terms.size() / left.back());
    for (size_t at = 0; at < terms.size(); ++at) {
      sums[at / left.back()] += terms[at] * factor;
    }
    return constant(dims, std::move(sums), first.type);
  }
  if (const auto result = connected(first, second)) {
    return apply(*result, scaled);
  }
  if (const auto result = connected(flipped(second), flipped(first))) {
    return apply(flipped(*result), scaled);
  }
  return matmul(expanded(first, left), expanded(second, right), factor);
}

Value Builder::blend(const Value& value, size_t axis, const Value& matrix) {
  const size_t last = value.rank() - 1;
  return swapped(product(swapped(value, axis, last), matrix), axis, last);
}

}  // namespace edgevp::formats::importer
