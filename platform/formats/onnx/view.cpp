#include "platform/formats/onnx/view.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>

#include "models/common/error.h"

namespace edgevp::formats::importer {
namespace {

/// Moves the fastest `extent` elements of `pieces` into an axis of their own.
std::optional<Axis> take_fastest(Axis& pieces, int64_t extent) {
  Axis taken;
  while (extent != 1) {
    Piece& last = pieces.back();
    if (extent % last.extent == 0) {
      taken.insert(taken.begin(), last);
      extent /= last.extent;
      pieces.pop_back();
    } else if (last.extent % extent == 0 && !last.is_batch) {
      taken.insert(taken.begin(), {extent, last.step});
      last = {last.extent / extent, last.step * extent};
      extent = 1;
    } else {
      return std::nullopt;
    }
  }
  return taken;
}

}  // namespace

int64_t Value::dim(size_t axis) const {
  return extent_of(axes[axis]);
}

Dims Value::dims() const {
  Dims result(rank());
  std::ranges::transform(axes, result.begin(), extent_of);
  return result;
}

int64_t Value::distinct() const {
  int64_t count = 1;
  for (const Piece& piece : std::views::join(axes)) {
    count *= piece.step != 0 ? piece.extent : 1;
  }
  return count;
}

size_t Value::batch_pieces() const {
  return std::ranges::count_if(std::views::join(axes), &Piece::is_batch);
}

std::optional<double> Value::uniform() const {
  return is_constant() && size() != 0 && distinct() == 1 ? std::optional((*numbers)[start])
                                                         : std::nullopt;
}

int64_t extent_of(const Axis& axis) {
  int64_t extent = 1;
  for (const Piece& piece : axis) {
    extent *= piece.extent;
  }
  return extent;
}

bool has_batch(const Axis& axis) {
  return std::ranges::any_of(axis, &Piece::is_batch);
}

Axis merged(const Axis& axis) {
  Axis result;
  for (const Piece& piece : axis) {
    if (piece.extent == 1) {
      continue;
    }
    if (!result.empty() && !piece.is_batch && !result.back().is_batch &&
        result.back().step == piece.step * piece.extent) {
      result.back() = {result.back().extent * piece.extent, piece.step};
    } else {
      result.push_back(piece);
    }
  }
  return result;
}

AxisList axis_range(size_t first, size_t end) {
  AxisList axes(end - first);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

AxisList other_axes(size_t rank, const AxisList& axes) {
  AxisList others = axis_range(0, rank);
  std::erase_if(others, [&](size_t axis) { return std::ranges::count(axes, axis) != 0; });
  return others;
}

std::vector<Axis> dense_axes(const Dims& dims, int64_t step) {
  element_count(dims);
  std::vector<Axis> axes(dims.size());
  for (size_t axis = dims.size(); axis-- > 0; step *= dims[axis]) {
    axes[axis] = merged({{dims[axis], step}});
  }
  return axes;
}

Value constant(const Dims& dims, Numbers numbers, Type type) {
  Value value{.axes = dense_axes(dims), .type = type};
  for (Piece& piece : std::views::join(value.axes)) {
    bool repeats = !numbers.empty();
    for (size_t at = 0; repeats && at < numbers.size(); ++at) {
      repeats = at / piece.step % piece.extent == 0 || numbers[at] == numbers[at - piece.step];
    }
    piece.step = repeats ? 0 : piece.step;
  }
  value.numbers = std::make_shared<Numbers>(std::move(numbers));
  return value;
}

Value scalar(double number, Type type) {
  return constant({}, {number}, type);
}

std::vector<int64_t> offsets_of(const Value& value) {
  if (value.size() == 0) {
    return {};
  }
  std::vector<int64_t> offsets{value.start};
  offsets.reserve(value.size());
  for (const Axis& axis : std::views::reverse(value.axes)) {
    for (const Piece& piece : std::views::reverse(axis)) {
      const size_t block = offsets.size();
      for (size_t at = block; at < block * piece.extent; ++at) {
        offsets.push_back(offsets[at - block] + piece.step);
      }
    }
  }
  return offsets;
}

std::optional<Value> reshaped_view(Value value, const Dims& dims) {
  if (element_count(dims) != value.size()) {
    throw InputError("a tensor of {} cannot take the shape {}", shown(value.dims()), shown(dims));
  }
  if (value.size() == 0) {
    return constant(dims, {}, value.type);
  }
  Axis pieces;
  std::ranges::copy(std::views::join(value.axes), std::back_inserter(pieces));
  pieces = merged(pieces);
  value.axes.resize(dims.size());
  for (size_t axis = dims.size(); axis-- > 0;) {
    const std::optional<Axis> taken = take_fastest(pieces, dims[axis]);
    if (!taken) {
      return std::nullopt;
    }
    value.axes[axis] = *taken;
  }
  return value;
}

std::optional<Value> sliced_view(Value value, size_t axis, int64_t first, int64_t count,
                                 int64_t step) {
  if (count == 0 || value.size() == 0) {
    Dims dims = value.dims();
    dims[axis] = count;
    return constant(dims, {}, value.type);
  }
  if (count == value.dim(axis) && (step == 1 || count == 1)) {
    return value;
  }
  if (has_batch(value.axes[axis])) {
    throw MixesSamples{};
  }
  Axis pieces = merged(value.axes[axis]);
  if (pieces.empty()) {
    pieces.emplace_back();
  }
  // Of several pieces, only the slowest can be cut, and only between its elements.
  const int64_t inner = value.dim(axis) / pieces[0].extent;
  if (inner != 1 && (step != 1 || first % inner != 0 || count % inner != 0)) {
    return std::nullopt;
  }
  value.start += first / inner * pieces[0].step;
  pieces[0] = {count / inner, count == 1 ? 0 : pieces[0].step * step};
  value.axes[axis] = merged(pieces);
  return value;
}

Value transposed(const Value& value, const AxisList& order) {
  Value result = value;
  std::ranges::transform(order, result.axes.begin(), [&](size_t axis) { return value.axes[axis]; });
  return result;
}

Value swapped(Value value, size_t first, size_t second) {
  std::swap(value.axes[first], value.axes[second]);
  return value;
}

Value unsqueezed(Value value, size_t axis) {
  value.axes.emplace(value.axes.begin() + axis);
  return value;
}

Value squeezed(Value value, const AxisList& axes) {
  for (const size_t axis : std::set<size_t, std::greater<>>(axes.begin(), axes.end())) {
    if (value.dim(axis) != 1) {
      throw InputError("axis {} has size {}, and cannot be squeezed", axis, value.dim(axis));
    }
    value.axes.erase(value.axes.begin() + axis);
  }
  return value;
}

Dims broadcast_dims(const Dims& first, const Dims& second) {
  Dims dims = first.size() < second.size() ? second : first;
  const Dims& shorter = first.size() < second.size() ? first : second;
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    int64_t& dim = dims[dims.size() - shorter.size() + axis];
    if (dim != shorter[axis] && dim != 1 && shorter[axis] != 1) {
      throw InputError("the shapes {} and {} do not fit each other", shown(first), shown(second));
    }
    dim = dim == 1 ? shorter[axis] : dim;
  }
  element_count(dims);
  return dims;
}

Value expanded(Value value, const Dims& dims) {
  if (element_count(dims) == 0) {
    return constant(dims, {}, value.type);
  }
  value.axes.insert(value.axes.begin(), dims.size() - value.rank(), Axis{});
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (value.dim(axis) != dims[axis]) {
      value.axes[axis] = {{dims[axis], 0}};
    }
  }
  return value;
}

bool cut_alike(std::span<Value* const> values, size_t axis) {
  std::set<int64_t> cuts;
  for (const Value* value : values) {
    int64_t extent = 1;
    for (const Piece& piece : merged(value->axes[axis]) | std::views::reverse) {
      cuts.insert(extent *= piece.extent);
    }
  }
  for (Value* value : values) {
    Axis rest = merged(value->axes[axis]);
    Axis pieces;
    for (const int64_t cut : cuts) {
      const int64_t done = extent_of(pieces);
      const auto taken = cut % done == 0 ? take_fastest(rest, cut / done) : std::nullopt;
      if (!taken || taken->size() != 1) {
        return false;
      }
      pieces.insert(pieces.begin(), taken->front());
    }
    value->axes[axis] = pieces;
  }
  return true;
}

}  // namespace edgevp::formats::importer
