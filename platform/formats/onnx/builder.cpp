// How the builder stores values.

#include "platform/formats/onnx/builder.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "models/common/error.h"

namespace edgevp::formats::importer {

using plan::LayerKind;

void Builder::spend(int64_t numbers) {
  spent_ += numbers;
  if (spent_ > budget_) {
    throw InputError("the model's constants need more than {} numbers, the limit for its size",
                     budget_);
  }
}

Numbers Builder::numbers_of(const Value& value) {
  if (!value.is_constant()) {
    throw InputError("it needs a constant where it has a value of the samples or the weights");
  }
  spend(value.size());
  Numbers numbers;
  for (const int64_t offset : offsets_of(value)) {
    numbers.push_back((*value.numbers)[offset]);
  }
  return numbers;
}

Value Builder::fold(const Value& first, const Value& second, Type type,
                    const std::function<double(double, double)>& function) {
  const Dims dims = broadcast_dims(first.dims(), second.dims());
  std::array operands{expanded(first, dims), expanded(second, dims)};
  // What both repeat is computed once.
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const auto repeats = [axis](const Value& value) {
      return std::ranges::all_of(value.axes[axis], [](Piece piece) { return piece.step == 0; });
    };
    if (dims[axis] != 0 && std::ranges::all_of(operands, repeats)) {
      operands[0].axes[axis] = operands[1].axes[axis] = {};
    }
  }
  Numbers numbers = numbers_of(operands[0]);
  std::ranges::transform(numbers, numbers_of(operands[1]), numbers.begin(),
                         [&](double a, double b) {
                           const double result = function(a, b);
                           return type == Type::whole     ? std::trunc(result)
                                  : type == Type::truth   ? result != 0
                                  : type == Type::float32 ? static_cast<float>(result)
                                                          : result;
                         });
  return expanded(constant(operands[0].dims(), std::move(numbers), type), dims);
}

Value Builder::weights(const Tensor& initializer, int64_t copies) {
  Draft draft{.layer = {.kind = LayerKind::parameter},
              .size = element_count(initializer.dims) / copies,
              .type = "Parameter"};
  Array& array = draft[plan::Learnt::weights];
  array.values.assign(initializer.numbers->begin(), initializer.numbers->begin() + draft.size);
  array.copies = copies;
  array.initializer = &initializer;
  array.positions.resize(draft.size);
  std::iota(array.positions.begin(), array.positions.end(), 0);
  Value value{.layer = append(std::move(draft)), .axes = dense_axes(initializer.dims)};
  if (copies != 1) {
    value.axes[0] = {{copies, 0}};
  }
  return value;
}

bool Builder::is_weights(const Value& value) const {
  return value.is_constant() ||
         (value.layer >= 0 && can_be_held(drafts[value.layer], unshareable_));
}

std::optional<Array> Builder::array_of(const Value& value) {
  if (!is_weights(value)) {
    return std::nullopt;
  }
  if (value.is_constant()) {
    // A mask's infinity among the parameters would pass for training that has diverged.
    Array array;
    for (const double number : numbers_of(value)) {
      array.values.push_back(std::clamp<double>(number, -FLT_MAX, FLT_MAX));
    }
    return array;
  }
  spend(value.size());
  return drafts[value.layer][plan::Learnt::weights].at(offsets_of(value));
}

plan::Walk Builder::walk_of(const std::vector<Loop>& loops, int64_t first_start,
                            int64_t second_start, size_t fixed) {
  std::vector<Loop> few;
  for (size_t index = 0; index < loops.size(); ++index) {
    const Loop& loop = loops[index];
    const bool is_fixed = index + fixed >= loops.size();
    if (!is_fixed && !few.empty() && few.back().first == loop.first * loop.extent &&
        few.back().second == loop.second * loop.extent &&
        few.back().output == loop.output * loop.extent) {
      few.back() = {few.back().extent * loop.extent, loop.first, loop.second, loop.output};
    } else if (is_fixed || loop.extent != 1) {
      few.push_back(loop);
    }
  }
  if (few.size() > plan::kMaxRank) {
    throw InputError("it reads its tensors in {} nested loops, and the limit is {}", few.size(),
                     plan::kMaxRank);
  }
  plan::Walk walk;
  walk.first.start = first_start;
  walk.second.start = second_start;
  for (size_t at = plan::kMaxRank - few.size(); const Loop& loop : few) {
    walk.extents[at] = loop.extent;
    walk.first.steps[at] = loop.first;
    walk.second.steps[at] = loop.second;
    walk.output.steps[at++] = loop.output;
  }
  return walk;
}

Builder::Pieces Builder::pieces_of(Value& value, const AxisList& axes) {
  Pieces pieces;
  for (const size_t axis : axes) {
    for (Piece& piece : value.axes[axis]) {
      if (!piece.is_batch) {
        pieces.push_back(&piece);
      }
    }
  }
  return pieces;
}

void Builder::sort_slowest_first(Pieces& pieces) {
  std::ranges::stable_sort(pieces, std::greater(), [](const Piece* piece) {
    return piece->step == 0 ? INT64_MAX : std::abs(piece->step);
  });
}

void Builder::require_one_sample(const Value& value, const AxisList& axes) {
  if (std::ranges::any_of(axes, [&](size_t axis) { return has_batch(value.axes[axis]); })) {
    throw MixesSamples{};
  }
}

int Builder::append(Draft draft) {
  if (drafts.size() == kMaxDrafts) {
    throw InputError("the model needs more than {} layers before they are fused", kMaxDrafts);
  }
  if (element_count({draft.size}) == 0) {
    throw InputError("it computes on an empty tensor");
  }
  plan::Layer& layer = draft.layer;
  layer.activation =
      layer.kind == LayerKind::activation ? layer.activation : plan::Activation::linear;
  layer.output = {static_cast<uint32_t>(draft.size / layer.repeats), 1, 1};
  draft.type = draft.type.empty() ? node->type : draft.type;
  draft.node = draft.last_node = node;
  drafts.push_back(std::move(draft));
  return static_cast<int>(drafts.size()) - 1;
}

int Builder::append_walk(plan::Layer layer, std::vector<int> sources, int64_t size) {
  // Several readers often want the same values in the same new order.
  const auto same = std::ranges::find_if(drafts, [&](const Draft& draft) {
    const plan::Layer& other = draft.layer;
    return layer.kind == LayerKind::rearrange && other.kind == layer.kind && draft.size == size &&
           draft.sources == sources && other.walk == layer.walk && other.factors == layer.factors &&
           other.fill == layer.fill;
  });
  return same != drafts.end()
             ? static_cast<int>(same - drafts.begin())
             : append({.layer = layer, .sources = std::move(sources), .size = size});
}

Value Builder::in_layer(Value value) {
  if (!value.is_constant()) {
    return value;
  }
  if (value.size() == 0) {
    throw InputError("it computes on an empty tensor");
  }
  Value distinct = value;
  distinct.axes = {{}};
  std::ranges::copy_if(std::views::join(value.axes), std::back_inserter(distinct.axes[0]),
                       [](Piece piece) { return piece.step != 0; });
  Draft draft{.layer = {.kind = LayerKind::parameter}, .size = 1, .type = "Constant"};
  draft[plan::Learnt::weights] = *array_of(distinct);
  for (Piece* piece : pieces_of(value) | std::views::reverse) {
    if (piece->step != 0) {
      piece->step = std::exchange(draft.size, draft.size * piece->extent);
    }
  }
  return {.layer = append(std::move(draft)), .axes = value.axes};
}

void Builder::store(Value& value, const Pieces& order) {
  size_t runs = 0;
  for (size_t index = 0; index < order.size(); ++index) {
    runs += index == 0 || order[index - 1]->step != order[index]->step * order[index]->extent;
  }
  // A walk has too few loops for some orders. Two pieces at a time cut the rest into three at most.
  for (size_t placed = 0; runs > plan::kMaxRank && placed < order.size(); placed += 2) {
    Pieces stage(order.begin(), order.end() - placed);
    std::erase_if(stage, [](const Piece* piece) { return piece->step == 0; });
    sort_slowest_first(stage);
    stage.insert(stage.end(), order.end() - placed, order.end());
    store_at_once(value, stage);
  }
  store_at_once(value, order);
}

void Builder::store_at_once(Value& value, const Pieces& order) {
  std::vector<Loop> loops(order.size());
  int64_t size = 1;
  bool is_in_place = value.start == 0;
  for (size_t index = order.size(); index-- > 0; size *= order[index]->extent) {
    Piece& piece = *order[index];
    loops[index] = {.extent = piece.extent, .first = piece.step, .output = size};
    is_in_place = is_in_place && (piece.step == size || piece.extent == 1);
    piece.step = size;
  }
  if (!is_in_place || size != size_of(value.layer)) {
    value.layer =
        append_walk({.kind = LayerKind::rearrange, .walk = walk_of(loops, value.start, 0)},
                    {value.layer}, size);
    value.start = 0;
    drafts[value.layer].type = "Rearrange";
  }
}

Value Builder::in_order(Value value) {
  if (value.is_constant()) {
    value.numbers = std::make_shared<Numbers>(numbers_of(value));
    value.axes = dense_axes(value.dims());
    value.start = 0;
  } else {
    store(value, pieces_of(value));
    std::ranges::transform(value.axes, value.axes.begin(), merged);
  }
  return value;
}

Value Builder::simplified(const Value& value) {
  Value plain = value;
  for (Axis& axis : plain.axes) {
    const auto repeats = [](Piece piece) { return piece.step == 0 && !piece.is_batch; };
    axis = std::ranges::all_of(axis, repeats) ? Axis{} : axis;
  }
  return expanded(in_order(plain), value.dims());
}

Value Builder::packed(Value value) {
  return slab(std::move(value), {}, Need::adjacent).value;
}

Slab Builder::slab(Value value, const AxisList& axes, Need need) {
  require_one_sample(value, axes);
  Slab slab{in_layer(std::move(value)), axes};
  Pieces own = pieces_of(slab.value, axes);
  if (need != Need::in_order) {
    sort_slowest_first(own);
  }
  // Repeats along the other axes stay repeats.
  Pieces order = pieces_of(slab.value, other_axes(slab.value.rank(), axes));
  std::erase_if(order, [](const Piece* piece) { return piece->step == 0; });
  sort_slowest_first(order);
  const auto middle = std::ranges::find_if(order, [&](const Piece* piece) {
    return need != Need::adjacent || own.empty() || std::abs(piece->step) < std::abs(own[0]->step);
  });
  std::for_each(order.begin(), middle, [&](const Piece* piece) { slab.outer *= piece->extent; });
  std::ranges::for_each(own, [&](const Piece* piece) { slab.length *= piece->extent; });
  std::for_each(middle, order.end(), [&](const Piece* piece) { slab.inner *= piece->extent; });
  order.insert(middle, own.begin(), own.end());
  store(slab.value, order);
  return slab;
}

Value Builder::add(Draft draft, const Slab& slab) {
  Value result = slab.value;
  draft.sources = {result.layer};
  draft.size = size_of(result.layer);
  result.layer = append(std::move(draft));
  return result;
}

Value Builder::add(Draft draft, const Slab& slab, const Dims& dims) {
  Value result = slab.value;
  const int64_t length = element_count(dims);
  for (Piece* piece : pieces_of(result, other_axes(result.rank(), slab.axes))) {
    piece->step = piece->step < slab.inner ? piece->step : piece->step / slab.length * length;
  }
  const std::vector<Axis> axes = dense_axes(dims, slab.inner);
  for (size_t index = 0; index < axes.size(); ++index) {
    result.axes[slab.axes[index]] = axes[index];
  }
  draft.layer.repeats = slab.inner;
  draft.sources = {result.layer};
  draft.size = slab.outer * length * slab.inner;
  result.layer = append(std::move(draft));
  return result;
}

void Builder::align(std::span<Value* const> values, const AxisList& axes) {
  const auto cut = [&](size_t axis) { return cut_alike(values, axis); };
  if (!std::ranges::all_of(axes, cut)) {
    for (Value* value : values) {
      *value = simplified(*value);
    }
    if (!std::ranges::all_of(axes, cut)) {
      throw MixesSamples{};
    }
  }
  for (const size_t axis : axes) {
    for (size_t index = 0; index < values[0]->axes[axis].size(); ++index) {
      const auto piece = [&](Value* value) -> Piece& { return value->axes[axis][index]; };
      if (std::ranges::none_of(values, &Piece::is_batch, piece)) {
        continue;
      }
      for (Value* value : values) {
        piece(value).is_batch = true;
        if (piece(value).step != 0 || value->batch_pieces() > 1) {
          throw MixesSamples{};
        }
      }
    }
  }
}

size_t Builder::leader(std::span<Value* const> values) const {
  const auto weight = [&](const Value* value) {
    return std::pair(value->distinct(), !is_weights(*value));
  };
  return std::ranges::max_element(values, {}, weight) - values.begin();
}

}  // namespace edgevp::formats::importer
