// Casts, comparisons and choices, and the functions that only constants may have. In the firmware
// a truth is a float that is zero or one.

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "models/common/error.h"
#include "platform/formats/onnx/operators.h"

namespace edgevp::formats::importer {
namespace {

using plan::Activation;
using plan::Operation;

Value as_type(Value value, Type type) {
  value.type = type;
  return value;
}

Value cast_to(const Call& call, Type type) {
  const Value& value = call.input();
  if (value.is_constant()) {
    return call.build.fold(value, scalar(0), type, [](double x, double) { return x; });
  }
  if (type != Type::float32 && type != value.type) {
    throw InputError("samples and weights must stay float32");
  }
  return as_type(value, type);
}

Value opposite(Builder& build, const Value& truth) {
  return build.apply(truth, {Activation::affine, -1, 1});
}

Value exceeds(Builder& build, const Value& first, const Value& second) {
  if (first.is_constant() && second.is_constant()) {
    return build.fold(first, second, Type::truth, std::greater());
  }
  // No normal float lies on so steep a ramp, so it is a step, and passes no gradient.
  return build.apply(build.combine(Operation::subtract, first, second),
                     {Activation::hard_sigmoid, 1 / FLT_MIN});
}

Value reaches(Builder& build, const Value& first, const Value& second) {
  return opposite(build, exceeds(build, second, first));
}

Value both(Builder& build, const Value& first, const Value& second) {
  return build.combine(Operation::multiply, first, second);
}

Value either(Builder& build, const Value& first, const Value& second) {
  return build.combine(Operation::maximum, first, second);
}

Value equals(Builder& build, const Value& first, const Value& second) {
  const Value at_least = reaches(build, first, second);
  return both(build, at_least, reaches(build, second, first));
}

Operator testing(Value (*test)(Builder&, const Value&, const Value&), bool swaps = false) {
  return {.run =
              [=](const Call& call) {
                const Value& first = call.input(swaps ? 1 : 0);
                return as_type(test(call.build, first, call.input(swaps ? 0 : 1)), Type::truth);
              },
          .untrained = kAllInputs};
}

/// Each side is multiplied by ones and zeros.
Value where(const Call& call) {
  Builder& build = call.build;
  const Value condition = as_type(call.input(), Type::float32);
  const auto side = [&](size_t index, const Value& chosen) {
    const Value& value = call.input(index);
    if (!value.is_constant()) {
      return build.combine(Operation::multiply, value, chosen);
    }
    // An infinity would become NaN in such a product, this one or a later mask's.
    const bool stays_constant = chosen.is_constant() && call.input(3 - index).is_constant();
    const double most = stays_constant ? INFINITY : FLT_MAX;
    const Value part = build.fold(
        value, chosen.is_constant() ? chosen : scalar(1), value.type,
        [=](double x, double keep) { return keep != 0 ? std::clamp(x, -most, most) : 0; });
    return chosen.is_constant() ? part : build.combine(Operation::multiply, part, chosen);
  };
  const Value first = side(1, condition);
  return as_type(build.combine(Operation::add, first, side(2, opposite(build, condition))),
                 call.input(1).type);
}

/// PyTorch's attention asks this only for rows that are masked whole.
Value is_nan(const Call& call) {
  return call.input().is_constant()
             ? call.build.fold(call.input(), scalar(0), Type::truth,
                               [](double x, double) { return std::isnan(x); })
             : expanded(scalar(0, Type::truth), call.input().dims());
}

Value modulo(const Call& call) {
  const bool follows_dividend = call.integer("fmod", 0) != 0;
  return call.build.fold(call.input(), call.input(1), call.input().type, [=](double a, double b) {
    const double rest = std::fmod(a, b);
    return follows_dividend || rest * b >= 0 ? rest : rest + b;
  });
}

Operator folding(double (*function)(double)) {
  return {[=](const Call& call) {
            return call.build.fold(call.input(), scalar(0), call.input().type,
                                   [=](double x, double) { return function(x); });
          },
          kAllInputs};
}

}  // namespace

Operators logic_operators() {
  return {
      {"Cast", {[](const Call& call) { return cast_to(call, type_of(call.integer("to", 0))); }}},
      {"CastLike",
       {.run = [](const Call& call) { return cast_to(call, call.input(1).type); },
        .unread = kSecondInput}},
      {"Greater", testing(exceeds)},
      {"Less", testing(exceeds, true)},
      {"GreaterOrEqual", testing(reaches)},
      {"LessOrEqual", testing(reaches, true)},
      {"Equal", testing(equals)},
      {"And", testing(both)},
      {"Or", testing(either)},
      {"Not", {[](const Call& call) { return opposite(call.build, call.input()); }}},
      {"Where", {.run = where, .untrained = kFirstInput}},
      {"IsNaN", {.run = is_nan, .unread = kAllInputs}},
      {"Mod", {modulo, kAllInputs}},
      {"Floor", folding([](double x) { return std::floor(x); })},
      {"Ceil", folding([](double x) { return std::ceil(x); })},
      {"Sin", folding([](double x) { return std::sin(x); })},
      {"Cos", folding([](double x) { return std::cos(x); })},
  };
}

}  // namespace edgevp::formats::importer
