#include "platform/formats/onnx/operators.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "models/common/error.h"
#include "platform/formats/onnx/survey.h"
#include "platform/formats/text.h"

namespace edgevp::formats::importer {
namespace {

Dims whole_numbers(const Numbers& numbers) {
  Dims result;
  for (const double number : numbers) {
    result.push_back(
        std::isnan(number) ? 0 : static_cast<int64_t>(std::clamp(number, -0x1p31, 0x1p31)));
  }
  return result;
}

bool is_expanded(const Tensor& tensor, int64_t rows) {
  const Numbers& numbers = *tensor.numbers;
  return tensor.dims.size() >= 3 && tensor.dims[0] == rows &&
         !tensor.was_parameter.value_or(false) &&
         std::equal(numbers.begin() + std::ssize(numbers) / rows, numbers.end(), numbers.begin());
}

}  // namespace

const Value& Scope::value(const std::string& name) {
  if (const auto found = values.find(name); found != values.end()) {
    return found->second;
  }
  const auto found = file.initializers.find(name);
  if (found == file.initializers.end()) {
    throw InputError("{} is not a tensor that can be computed here", in_quotes(name));
  }
  const Tensor& tensor = found->second;
  return values[name] =
             survey.trained.contains(&tensor)
                 ? build.weights(tensor, is_expanded(tensor, expanded_to) ? expanded_to : 1)
                 : constant(tensor.dims, *tensor.numbers, tensor.type);
}

void Scope::run(const Node& node) try {
  const auto found = all_operators().find(node.type);
  if (found == all_operators().end()) {
    throw InputError("the operator is not supported");
  }
  build.node = &node;
  const Call call{node, *this, build};
  call.set_output(0, found->second.run(call));
} catch (const InputError& error) {
  throw InputError("node {} of type {}: {}", in_quotes(node.name), in_quotes(node.type),
                   error.what());
}

bool Call::has_input(size_t index) const {
  return index < node.inputs.size() && !node.inputs[index].empty();
}

const Value& Call::input(size_t index) const {
  if (!has_input(index)) {
    throw InputError("its input {} is missing", index);
  }
  return scope.value(node.inputs[index]);
}

Dims Call::integers(size_t index) const {
  return whole_numbers(numbers(index));
}

void Call::set_output(size_t index, const Value& value) const {
  element_count(value.dims());
  if (index < node.outputs.size()) {
    scope.values.emplace(node.outputs[index], value);
  }
}

const Attribute& Call::attribute(const std::string& name) const {
  if (!has(name)) {
    throw InputError("its attribute {} is missing", name);
  }
  return node.attributes.at(name);
}

float Call::real(const std::string& name, float otherwise) const {
  if (has(name) && attribute(name).numbers.size() != 1) {
    throw InputError("its attribute {} must be one number", name);
  }
  return has(name) ? static_cast<float>(attribute(name).numbers[0]) : otherwise;
}

int64_t Call::integer(const std::string& name, int64_t otherwise) const {
  const Dims numbers = list(name, {otherwise});
  if (numbers.size() != 1) {
    throw InputError("its attribute {} must be one number", name);
  }
  return numbers[0];
}

std::string Call::text(const std::string& name, const std::string& otherwise) const {
  return has(name) ? attribute(name).text : otherwise;
}

Dims Call::list(const std::string& name, const Dims& otherwise) const {
  return has(name) ? whole_numbers(attribute(name).numbers) : otherwise;
}

std::optional<Dims> Call::list_or_input(const std::string& name, size_t index) const {
  return has_input(index) ? integers(index) : has(name) ? std::optional(list(name)) : std::nullopt;
}

float Call::real_or_input(const std::string& name, size_t index, float otherwise) const {
  if (has_input(index) && input(index).size() != 1) {
    throw InputError("its input {} must be one number", index);
  }
  return has_input(index) ? static_cast<float>(numbers(index)[0]) : real(name, otherwise);
}

size_t checked_axis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) {
    throw InputError("a tensor of rank {} has no axis {}", rank, axis);
  }
  return axis < 0 ? axis + count : axis;
}

AxisList checked_axes(const Dims& axes, size_t rank) {
  AxisList result;
  for (const int64_t axis : axes) {
    result.push_back(checked_axis(axis, rank));
  }
  if (std::set(result.begin(), result.end()).size() != result.size()) {
    throw InputError("the axes {} name one twice", shown(axes));
  }
  return result;
}

const Operators& all_operators() {
  static const Operators kAll = [] {
    Operators all = arithmetic_operators();
    all.merge(logic_operators());
    all.merge(shape_operators());
    all.merge(layer_operators());
    all.merge(window_operators());
    return all;
  }();
  return kAll;
}

}  // namespace edgevp::formats::importer
