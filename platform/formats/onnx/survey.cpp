#include "platform/formats/onnx/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "models/common/error.h"
#include "platform/formats/onnx/operators.h"
#include "platform/formats/text.h"

namespace edgevp::formats::importer {
namespace {

using Names = std::set<std::string>;
using Producers = std::map<std::string, const Node*>;

bool is_one_of(std::string_view type, std::initializer_list<std::string_view> types) {
  return std::ranges::count(types, type) != 0;
}

Producers find_producers(const File& file) {
  Producers producers;
  for (const Node& node : file.nodes) {
    for (const std::string& name : node.outputs) {
      if (!name.empty() && (name == file.input || file.initializers.contains(name) ||
                            !producers.emplace(name, &node).second)) {
        throw InputError("node {} defines {} a second time", in_quotes(node.name), in_quotes(name));
      }
    }
  }
  return producers;
}

/// Every node that still waits has a source that does, so going back must come round.
[[noreturn]] void refuse_cycle(const Producers& producers,
                               const std::map<const Node*, size_t>& waiting) {
  std::vector<const Node*> path;
  std::set<const Node*> seen;
  const Node* node = waiting.begin()->first;
  while (seen.insert(node).second) {
    path.push_back(node);
    node = producers.at(*std::ranges::find_if(node->inputs, [&](const std::string& name) {
      return producers.contains(name) && waiting.contains(producers.at(name));
    }));
  }
  std::vector<std::string> names;
  std::transform(std::ranges::find(path, node), path.end(), std::back_inserter(names),
                 [](const Node* each) { return each->name; });
  std::ranges::reverse(names);
  throw InputError("its graph has a cycle, through the nodes {}", quoted_list(names));
}

/// As near to the file's order as their sources allow.
std::vector<const Node*> sorted_nodes(const File& file, const Producers& producers) {
  std::map<const Node*, size_t> waiting;
  std::multimap<const Node*, const Node*> followers;
  std::set<const Node*> ready;
  for (const Node& node : file.nodes) {
    for (const std::string& name : node.inputs) {
      if (producers.contains(name)) {
        ++waiting[&node];
        followers.emplace(producers.at(name), &node);
      } else if (!name.empty() && name != file.input && !file.initializers.contains(name)) {
        throw InputError("node {} reads {}, which nothing defines", in_quotes(node.name),
                         in_quotes(name));
      }
    }
    if (!waiting.contains(&node)) {
      ready.insert(&node);
    }
  }
  std::vector<const Node*> sorted;
  while (!ready.empty()) {
    sorted.push_back(ready.extract(ready.begin()).value());
    for (auto [at, end] = followers.equal_range(sorted.back()); at != end; ++at) {
      if (--waiting[at->second] == 0) {
        waiting.erase(at->second);
        ready.insert(at->second);
      }
    }
  }
  if (!waiting.empty()) {
    refuse_cycle(producers, waiting);
  }
  return sorted;
}

const Operator& operator_of(const Node& node) {
  static const Operator kUnknown;
  const auto found = all_operators().find(node.type);
  return found != all_operators().end() ? found->second : kUnknown;
}

bool reads_any(const Node& node, InputSet inputs, const Names& names) {
  return std::ranges::any_of(axis_range(0, node.inputs.size()), [&](size_t input) {
    return contains(inputs & ~operator_of(node).unread, input) &&
           names.contains(node.inputs[input]);
  });
}

bool gives_any(const Node& node, const Names& names) {
  return std::ranges::any_of(
      node.outputs, [&](const std::string& name) { return !name.empty() && names.contains(name); });
}

/// The names, and all that is computed from their values.
Names with_descendants(const std::vector<const Node*>& nodes, Names names) {
  for (const Node* node : nodes) {
    if (reads_any(*node, kAllInputs, names)) {
      names.insert(node->outputs.begin(), node->outputs.end());
      names.erase("");
    }
  }
  return names;
}

void refuse_unsupported(const std::vector<const Node*>& nodes, const Names& of_samples) {
  std::map<std::string, std::vector<std::string>> refused;
  for (const Node* node : nodes) {
    const Operator& known = operator_of(*node);
    const char* remark = !known.run                                       ? ""
                         : !reads_any(*node, known.constants, of_samples) ? nullptr
                         : known.constants == kAllInputs
                             ? " of anything but constants"
                             : " with a shape, index or condition that depends on the samples";
    if (remark != nullptr) {
      refused[in_quotes(node->type) + remark].push_back(node->name);
    }
  }
  std::string list;
  for (const auto& [type, names] : refused) {
    list += fmt::format("\n  {} in {} {}", type, names.size() == 1 ? "node" : "nodes",
                        quoted_list(names));
  }
  if (!refused.empty()) {
    throw InputError("it has {} that {} not supported:{}", counted(refused.size(), "operator"),
                     refused.size() == 1 ? "is" : "are", list);
  }
}

/// The names that give these inputs of the operators, and those from which `passes` leads to them.
Names feeding(const std::vector<const Node*>& nodes, InputSet Operator::*inputs, auto passes) {
  Names names;
  for (const Node* node : std::views::reverse(nodes)) {
    const Operator& known = operator_of(*node);
    const InputSet chosen = gives_any(*node, names) && passes(*node) ? kAllInputs : known.*inputs;
    for (size_t input = 0; input < node->inputs.size(); ++input) {
      if (contains(chosen & ~known.unread, input)) {
        names.insert(node->inputs[input]);
      }
    }
  }
  return names;
}

/// Attention's masks hold minus infinity, or a number that stands for it.
bool is_mask(const Tensor& tensor) {
  const double least = std::ranges::min(*tensor.numbers);
  return least <= -1e4 && std::ranges::all_of(*tensor.numbers, [least](double number) {
           return number == least || number == 0 || std::isinf(least);
         });
}

/// Follows the input to the first operator that shows where its channels are.
bool has_channels_last(const File& file, const Survey& survey) {
  const Dims& dims = file.input_dims;
  if (dims.size() != 4) {
    return false;
  }
  Names same_shape{file.input};
  for (const Node* node : survey.nodes) {
    if (!reads_any(*node, kAllInputs, same_shape)) {
      continue;
    }
    const auto order = node->attributes.find("perm");
    if (order != node->attributes.end() && order->second.numbers == Numbers{0, 3, 1, 2}) {
      return true;
    }
    if (is_one_of(node->type, {"Conv", "BatchNormalization", "MaxPool", "AveragePool"})) {
      return false;
    }
    if (is_one_of(node->type, {"Add", "Sub", "Mul", "Div", "Cast", "Identity", "Pad"})) {
      same_shape.insert(node->outputs.begin(), node->outputs.end());
    }
  }
  return dims[3] <= 4 && dims[1] > 4;
}

/// The file does not say which initializers are parameters, so their use must.
void choose_trained(const File& file, const Names& of_samples, Survey& survey) {
  const auto precedes_samples = [&](const Node& node) { return !gives_any(node, of_samples); };
  Names constants = feeding(survey.nodes, &Operator::constants, precedes_samples);
  constants.merge(feeding(survey.nodes, &Operator::untrained, precedes_samples));
  Names weights = feeding(survey.nodes, &Operator::weights, [](const Node& node) {
    return is_one_of(node.type, {"Identity", "Reshape", "Transpose", "Unsqueeze", "Squeeze"});
  });
  std::erase_if(weights,
                [&](const std::string& name) { return !file.initializers.contains(name); });
  const Names of_weights = with_descendants(survey.nodes, weights);
  Names standardising;
  for (const Node* node : survey.nodes) {
    for (size_t side = 0; node->inputs.size() == 2 && side < 2; ++side) {
      const std::string& name = survey.original(node->inputs[side]);
      const std::string& other = node->inputs[1 - side];
      const Node* product = survey.producer(other, "MatMul");
      if (node->type == "Add" &&
          (survey.producer(other, "Conv") != nullptr ||
           (product != nullptr && !reads_any(*product, kSecondInput, of_samples)))) {
        weights.insert(name);
      }
      if (of_samples.contains(other) && !of_weights.contains(other) &&
          ((side == 1 && is_one_of(node->type, {"Sub", "Div"})) ||
           (node->type == "Mul" && survey.producer(other, "Sub") != nullptr &&
            standardising.contains(survey.producer(other, "Sub")->inputs.back())))) {
        standardising.insert(name);
      }
    }
  }

  for (const auto& [name, tensor] : file.initializers) {
    if (!survey.readers.contains(name) || tensor.numbers->empty() || tensor.type == Type::whole ||
        tensor.type == Type::truth) {
      continue;
    }
    const bool is_weight = weights.contains(name);
    if (std::ranges::any_of(*tensor.numbers, [](double number) { return std::isnan(number); })) {
      throw InputError("its initializer {} holds NaN", in_quotes(name));
    }
    const bool is_named = file.is_torchscript && !is_generated(name);
    const bool is_large = tensor.numbers->size() > 1;
    const bool looks_trained =
        is_weight || ((is_large || is_named) && !standardising.contains(name));
    if (tensor.type == Type::float32 && !constants.contains(name) &&
        tensor.was_parameter.value_or(looks_trained && !is_mask(tensor))) {
      survey.trained.insert(&tensor);
    } else if (tensor.was_parameter.value_or(is_weight ||
                                             (!constants.contains(name) && !is_generated(name)))) {
      survey.doubtful_constants.push_back(name);
    }
  }
}

}  // namespace

Survey::Survey(const File& file) : producers(find_producers(file)) {
  Names needed{file.outputs[0]};
  for (const Node* node : sorted_nodes(file, producers) | std::views::reverse) {
    if (gives_any(*node, needed)) {
      nodes.push_back(node);
      for (const std::string& name : node->inputs) {
        needed.insert(name);
        readers[name].push_back(node);
      }
    }
  }
  std::ranges::reverse(nodes);
  const Names of_samples = with_descendants(nodes, {file.input});
  refuse_unsupported(nodes, of_samples);
  choose_trained(file, of_samples, *this);
  channels_last = has_channels_last(file, *this);
}

const std::string& Survey::original(const std::string& name) const {
  const std::string* at = &name;
  for (int casts = 0; casts < 4 && producers.contains(*at); ++casts) {
    const Node& node = *producers.at(*at);
    at = is_one_of(node.type, {"Cast", "CastLike", "Identity"}) && !node.inputs.empty()
             ? node.inputs.data()
             : at;
  }
  return *at;
}

const Node* Survey::producer(const std::string& name, std::string_view type) const {
  const auto found = producers.find(original(name));
  return found != producers.end() && found->second->type == type && !found->second->inputs.empty()
             ? found->second
             : nullptr;
}

bool is_generated(const std::string& name) {
  const std::string lower = to_lower(name);
  return std::ranges::all_of(name, is_digit) || lower.find("constant") != std::string::npos ||
         std::ranges::any_of(std::array{"val_", "onnx::", "onnx__", "const_", "scalar_tensor",
                                        "_v_", "/", "ortshared_"},
                             [&](const char* prefix) { return lower.starts_with(prefix); });
}

}  // namespace edgevp::formats::importer
