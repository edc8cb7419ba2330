// Operators that work on each element by itself, sums and products.

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "models/common/error.h"
#include "platform/formats/onnx/operators.h"
#include "platform/formats/onnx/survey.h"
#include "platform/formats/text.h"

namespace edgevp::formats::importer {
namespace {

using plan::Activation;
using plan::Operation;

Operator unary(Function function) {
  return {[=](const Call& call) { return call.build.apply(call.input(), function); }};
}

Value combine_all(const Call& call, Operation operation) {
  Value result = call.input();
  for (size_t index = 1; index < call.node.inputs.size(); ++index) {
    result = call.build.combine(operation, result, call.input(index));
  }
  return result;
}

Operator combining(Operation operation) {
  return {[=](const Call& call) { return combine_all(call, operation); }};
}

Value multiply(const Call& call) {
  const auto found = call.scope.survey.readers.find(call.node.outputs.at(0));
  const bool feeds_products =
      found != call.scope.survey.readers.end() &&
      std::ranges::all_of(found->second, [](const Node* node) { return node->type == "MatMul"; });
  for (size_t side = 0; feeds_products && side < 2; ++side) {
    const Value& factor = call.input(1 - side);
    if (Value value = call.input(side);
        factor.uniform() && !value.is_constant() && value.type == Type::float32) {
      value = expanded(value, broadcast_dims(value.dims(), factor.dims()));
      value.scale = *factor.uniform();
      return value;
    }
  }
  return combine_all(call, Operation::multiply);
}

Value divide(const Call& call) {
  const std::optional<Value> normalised = spelled_out_layer_norm(call);
  return normalised ? *normalised : combine_all(call, Operation::divide);
}

Value below_zero(const Call& call) {
  return call.build.apply(call.input(), {Activation::clip, -INFINITY, 0});
}

/// The input where it is positive, and else `rest` times `factor`.
Value rectify(const Call& call, const Value& rest, const Value& factor) {
  const Value negative = call.build.combine(Operation::multiply, rest, factor);
  return call.build.combine(Operation::add, call.build.apply(call.input(), {Activation::relu}),
                            negative);
}

Value leaky_relu(const Call& call) {
  const float slope = call.real("alpha", 0.01F);
  return slope >= 0 ? call.build.apply(call.input(), {Activation::leaky_by, slope})
                    : rectify(call, below_zero(call), scalar(slope));
}

Value exponential_unit(const Call& call, float depth) {
  return depth == 1
             ? call.build.apply(call.input(), {Activation::elu})
             : rectify(call, call.build.apply(below_zero(call), {Activation::elu}), scalar(depth));
}

Value selu(const Call& call) {
  return call.build.apply(exponential_unit(call, call.real("alpha", 1.67326319F)),
                          {Activation::affine, call.real("gamma", 1.05070102F)});
}

Value clip(const Call& call) {
  return call.build.apply(call.input(), {Activation::clip, call.real_or_input("min", 1, -INFINITY),
                                         call.real_or_input("max", 2, INFINITY)});
}

Value reduce_constant(Builder& build, const Value& value, const AxisList& axes,
                      Operation operation) {
  Dims dims = value.dims();
  for (const size_t axis : axes) {
    dims[axis] = 1;
  }
  const Numbers terms = build.numbers_of(value);
  const std::vector<int64_t> places =
      offsets_of(expanded({.axes = dense_axes(dims)}, value.dims()));
  build.spend(element_count(dims));
  Numbers results(element_count(dims), operation == Operation::maximum    ? -INFINITY
                                       : operation == Operation::multiply ? 1
                                                                          : 0);
  for (size_t at = 0; at < terms.size(); ++at) {
    results[places[at]] = operate(operation, results[places[at]], terms[at]);
  }
  return constant(dims, std::move(results), value.type);
}

Value sum_over(Builder& build, const Value& value, const AxisList& axes) {
  return value.is_constant() ? reduce_constant(build, value, axes, Operation::add)
                             : build.sum(value, axes, 1);
}

/// Pools the axes whole. They stay, with size one.
Value pool_over(Builder& build, const Value& value, const AxisList& axes, plan::LayerKind kind) {
  const Slab slab = build.slab(value, axes, Need::adjacent);
  // A window is limited in each direction, so it takes the shape of the axes where it can.
  const auto width = static_cast<uint32_t>(axes.empty() ? 1 : value.dim(axes.back()));
  const auto height = static_cast<uint32_t>(slab.length / width);
  return build.add({.layer = {.kind = kind,
                              .view = {static_cast<uint32_t>(slab.outer), height, width},
                              .window = {{.size = height}, {.size = width}}}},
                   slab, Dims(axes.size(), 1));
}

Value mean_over(Builder& build, const Value& value, const AxisList& axes) {
  double count = 1;
  for (const size_t axis : axes) {
    count *= static_cast<double>(value.dim(axis));
  }
  return value.is_constant()
             ? build.combine(Operation::divide, sum_over(build, value, axes), scalar(count))
             : pool_over(build, value, axes, plan::LayerKind::avgpool);
}

Value largest_over(Builder& build, const Value& value, const AxisList& axes) {
  return value.is_constant() ? reduce_constant(build, value, axes, Operation::maximum)
                             : pool_over(build, value, axes, plan::LayerKind::maxpool);
}

Value smallest_over(Builder& build, const Value& value, const AxisList& axes) {
  const Function negate{Activation::affine, -1};
  return build.apply(largest_over(build, build.apply(value, negate), axes), negate);
}

Value squares_over(Builder& build, const Value& value, const AxisList& axes) {
  return sum_over(build, build.apply(value, {Activation::power, 2}), axes);
}

Value length_over(Builder& build, const Value& value, const AxisList& axes) {
  // The smallest float keeps the gradient finite at zero.
  const Value squares =
      build.apply(squares_over(build, value, axes), {Activation::clip, FLT_MIN, INFINITY});
  return build.apply(squares, {Activation::sqrt});
}

Value product_over(Builder& build, const Value& value, const AxisList& axes) {
  return reduce_constant(build, value, axes, Operation::multiply);
}

using Reduction = Value (*)(Builder&, const Value&, const AxisList&);

Operator reducing(Reduction reduce, InputSet constants = kLaterInputs) {
  return {[=](const Call& call) {
            const Value& value = call.input();
            AxisList axes =
                checked_axes(call.list_or_input("axes", 1).value_or(Dims{}), value.rank());
            if (axes.empty() && call.integer("noop_with_empty_axes", 0) == 0) {
              axes = axis_range(0, value.rank());
            }
            std::ranges::sort(axes);
            const Value result = reduce(call.build, value, axes);
            return call.integer("keepdims", 1) != 0 ? result : squeezed(result, axes);
          },
          constants};
}

Operator over_pixels(Reduction reduce) {
  return {[=](const Call& call) {
    const Value& value = call.input();
    return reduce(call.build, value, axis_range(checked_axis(2, value.rank()), value.rank()));
  }};
}

Value gemm(const Call& call) {
  Builder& build = call.build;
  const auto matrix = [&](size_t index, const char* flips) {
    const Value& value = call.input(index);
    if (value.rank() != 2) {
      throw InputError("it needs matrices, and has a tensor of {}", shown(value.dims()));
    }
    return call.integer(flips, 0) != 0 ? swapped(value, 0, 1) : value;
  };
  Value first = matrix(0, "transA");
  first.scale = call.real("alpha", 1);
  Value result = build.product(first, matrix(1, "transB"));
  if (!call.has_input(2)) {
    return result;
  }
  return build.combine(Operation::add, result,
                       build.apply(call.input(2), {Activation::affine, call.real("beta", 1)}));
}

/// An operand of Einsum, with a letter for each axis.
struct Lettered {
  Value value;
  std::string letters;

  bool has(char letter) const { return letters.find(letter) != std::string::npos; }
  int64_t dim(char letter) const { return value.dim(letters.find(letter)); }

  /// With the axes in that order, and summed over the others.
  Value as(Builder& build, const std::string& wanted) const {
    AxisList order;
    AxisList rest = axis_range(0, letters.size());
    for (const char letter : wanted) {
      order.push_back(letters.find(letter));
      if (std::erase(rest, order.back()) == 0) {
        throw InputError("its equation does not fit its operands");
      }
    }
    order.insert(order.end(), rest.begin(), rest.end());
    const Value all = transposed(rest.empty() ? value : sum_over(build, value, rest), order);
    return squeezed(all, axis_range(wanted.size(), letters.size()));
  }
};

/// Digits stand for the axes of an ellipsis, and end with the same one in every term.
std::string spell_ellipsis(std::string_view term, size_t axes) {
  const size_t at = term.find("...");
  std::string letters(term);
  return at == std::string::npos
             ? letters
             : letters.replace(at, 3, std::string("0123456789:;").substr(kMaxAxes - axes));
}

Lettered contract(Builder& build, const Lettered& first, const Lettered& second,
                  const std::string& needed) {
  std::string stack, rows, depth, columns;
  for (const char letter : first.letters) {
    const bool stays = needed.find(letter) != std::string::npos;
    (second.has(letter) ? (stays ? stack : depth) : rows)
        .append(stays || second.has(letter), letter);
  }
  std::ranges::copy_if(second.letters, std::back_inserter(columns), [&](char letter) {
    return !first.has(letter) && needed.find(letter) != std::string::npos;
  });
  const auto dims_of = [](const Lettered& operand, const std::string& letters, Dims dims = {}) {
    std::ranges::transform(letters, std::back_inserter(dims),
                           [&](char letter) { return operand.dim(letter); });
    return dims;
  };
  const auto matrices = [&](const Lettered& operand, const std::string& down,
                            const std::string& across) {
    Dims dims = dims_of(operand, stack);
    dims.insert(dims.end(),
                {element_count(dims_of(operand, down)), element_count(dims_of(operand, across))});
    return build.reshape(operand.as(build, stack + down + across), dims);
  };
  const Value left = matrices(first, rows, depth);
  const Value result = build.product(left, matrices(second, depth, columns));
  Dims dims = result.dims();
  dims.resize(stack.size());
  return {build.reshape(result, dims_of(second, columns, dims_of(first, rows, dims))),
          stack + rows + columns};
}

Value einsum(const Call& call) {
  std::string equation = call.attribute("equation").text;
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const std::string sources = equation.substr(0, arrow);
  std::vector<Lettered> operands;
  size_t ellipsis = 0;
  std::string all;
  for (const std::string_view term : split(sources, ",")) {
    const Value& value = call.input(operands.size());
    const size_t axes =
        term.find("...") == term.npos ? 0 : value.rank() - std::min(value.rank(), term.size() - 3);
    const std::string letters = spell_ellipsis(term, axes);
    if (letters.size() != value.rank() ||
        std::set(letters.begin(), letters.end()).size() != letters.size()) {
      throw InputError("the term {} must name each axis of a tensor of {} once", in_quotes(term),
                       shown(value.dims()));
    }
    operands.push_back({value, letters});
    ellipsis = std::max(ellipsis, axes);
    all += letters;
  }
  std::string wanted = arrow == std::string::npos ? "..." : equation.substr(arrow + 2);
  for (char letter = 'A'; arrow == std::string::npos && letter <= 'z'; ++letter) {
    wanted.append(std::ranges::count(all, letter) == 1, letter);
  }
  wanted = spell_ellipsis(wanted, ellipsis);
  Lettered result = operands.at(0);
  for (size_t index = 1; index < operands.size(); ++index) {
    std::string needed = wanted;
    std::for_each(operands.begin() + index + 1, operands.end(),
                  [&](const Lettered& later) { needed += later.letters; });
    result = contract(call.build, result, operands[index], needed);
  }
  return result.as(call.build, wanted);
}

Operators activations() {
  using enum Activation;
  const auto biased_gelu = [](Activation kind) {
    return Operator{[=](const Call& call) {
      return call.build.apply(combine_all(call, Operation::add), {kind});
    }};
  };
  return {
      {"Abs", unary({abs})},
      {"Erf", unary({erf})},
      {"Exp", unary({exp})},
      {"HardSwish", unary({hard_swish})},
      {"Log", unary({log})},
      {"Mish", unary({mish})},
      {"Neg", unary({affine, -1})},
      {"Reciprocal", unary({power, -1})},
      {"Relu", unary({relu})},
      {"Sigmoid", unary({logistic})},
      {"Softplus", unary({softplus})},
      {"Sqrt", unary({sqrt})},
      {"Tanh", unary({tanh})},
      {"com.microsoft.Gelu", unary({gelu})},
      {"com.microsoft.BiasGelu", biased_gelu(gelu)},
      {"com.microsoft.FastGelu", biased_gelu(gelu_tanh)},
      {"Gelu", {[](const Call& call) {
         return call.build.apply(call.input(),
                                 {call.text("approximate", "") == "tanh" ? gelu_tanh : gelu});
       }}},
      {"HardSigmoid", {[](const Call& call) {
         return call.build.apply(call.input(),
                                 {hard_sigmoid, call.real("alpha", 0.2F), call.real("beta", 0.5F)});
       }}},
      {"Clip", {importer::clip, kLaterInputs}},
      {"Elu", {[](const Call& call) { return exponential_unit(call, call.real("alpha", 1)); }}},
      {"Selu", {importer::selu}},
      {"LeakyRelu", {leaky_relu}},
      {"PRelu",
       {.run = [](const Call& call) { return rectify(call, below_zero(call), call.input(1)); },
        .weights = kSecondInput}},
  };
}

}  // namespace

Operators arithmetic_operators() {
  Operators all{
      {"Add", combining(Operation::add)},
      {"Sum", combining(Operation::add)},
      {"Sub", combining(Operation::subtract)},
      {"Mul", {multiply}},
      {"Div", {divide}},
      {"Pow", combining(Operation::power)},
      {"Max", combining(Operation::maximum)},
      {"Min", combining(Operation::minimum)},
      {"Mean", {[](const Call& call) {
         const Value total = combine_all(call, Operation::add);
         return call.build.combine(Operation::divide, total, scalar(call.node.inputs.size()));
       }}},
      {"ReduceSum", reducing(sum_over)},
      {"ReduceMean", reducing(mean_over)},
      {"ReduceMax", reducing(largest_over)},
      {"ReduceMin", reducing(smallest_over)},
      {"ReduceProd", reducing(product_over, kAllInputs)},
      {"ReduceSumSquare", reducing(squares_over)},
      {"ReduceL2", reducing(length_over)},
      {"GlobalAveragePool", over_pixels(mean_over)},
      {"GlobalMaxPool", over_pixels(largest_over)},
      {"MatMul",
       {.run = [](const Call& call) { return call.build.product(call.input(), call.input(1)); },
        .weights = kAllInputs}},
      {"Gemm", {.run = gemm, .weights = kAllInputs}},
      {"Einsum", {einsum}},
  };
  all.merge(activations());
  return all;
}

}  // namespace edgevp::formats::importer
