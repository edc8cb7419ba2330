#include "platform/formats/classes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace edgevp::formats {
namespace {

using Class = Meaning::Class;

/// Finds a class by its name, or else by its value: `2.0` is class `2`.
class ClassIndex {
 public:
  ClassIndex(std::span<const Class> classes, bool ignores_case) : ignores_case_(ignores_case) {
    for (uint32_t output = 0; output < classes.size(); ++output) {
      if (classes[output].value) {
        by_value_.emplace(*classes[output].value, output);
      } else if (!classes[output].name.empty()) {
        by_name_.emplace(key(classes[output]), output);
      }
    }
  }

  std::optional<uint32_t> find(const Class& wanted) const {
    if (const auto named = by_name_.find(key(wanted)); named != by_name_.end()) {
      return named->second;
    }
    const std::optional<double> value = wanted.value ? wanted.value : parse_number(wanted.name);
    const auto valued = value ? by_value_.find(*value) : by_value_.end();
    return valued == by_value_.end() ? std::nullopt : std::optional(valued->second);
  }

 private:
  std::string key(const Class& each) const {
    return ignores_case_ ? to_lower(each.name) : each.name;
  }

  bool ignores_case_;
  std::map<std::string, uint32_t> by_name_;
  std::map<double, uint32_t> by_value_;
};

bool is_output_number(const Class& each, size_t outputs) {
  return each.value >= 0 && each.value < outputs && *each.value == std::floor(*each.value);
}

bool are_own_labels(std::span<const Class> classes) {
  return std::ranges::all_of(classes, [&](const Class& each) {
    return each.name.empty() || each.value == &each - classes.data();
  });
}

/// The outputs that new classes may take, the first choice last.
std::vector<uint32_t> spare_outputs(std::span<const Class> classes, std::span<const Class> found,
                                    const ClassIndex& index) {
  std::set<std::optional<uint32_t>> used;
  for (const Class& each : found) {
    used.insert(index.find(each));
  }
  std::vector<uint32_t> spare;
  for (const bool is_free : {false, true}) {
    for (auto output = static_cast<uint32_t>(classes.size()); output-- > 0;) {
      if (classes[output].name.empty() == is_free && !used.contains(output)) {
        spare.push_back(output);
      }
    }
  }
  return spare;
}

void warn_of_untrained_test_samples(Dataset& dataset) {
  const std::vector<Class>& classes = dataset.meaning.classes;
  std::set<std::string> names;
  uint64_t samples = 0;
  for (const uint32_t label : dataset.test.labels) {
    if (label >= classes.size() || !classes[label].is_trained) {
      names.insert(label < classes.size() ? classes[label].name
                                          : dataset.unseen_classes[label - classes.size()]);
      ++samples;
    }
  }
  if (samples != 0) {
    dataset.warnings.push_back(fmt::format(
        "the test has {} of {} that training never saw: {}", counted(samples, "sample"),
        counted(names.size(), "class"), quoted_list(std::vector(names.begin(), names.end()))));
  }
}

}  // namespace

bool ends_in_softmax(const plan::Network& network) {
  const std::span<const plan::Layer> layers = network.used_layers();
  return std::ranges::count(layers.last(std::min<size_t>(2, layers.size())),
                            plan::LayerKind::softmax, &plan::Layer::kind) != 0;
}

bool can_be_classes(const plan::Network& network, size_t classes) {
  return network.outputs() > 1 && (ends_in_softmax(network) || network.outputs() <= 2 * classes);
}

bool is_autoencoder(const plan::Network& network, size_t classes) {
  return network.outputs() == network.input.size() && !can_be_classes(network, classes);
}

bool keeps_outputs(const DataLoad& load) {
  const std::span<const plan::Layer> layers = load.network.used_layers();
  const auto last = std::find_if(layers.rbegin(), layers.rend(),
                                 [](const plan::Layer& layer) { return layer.has_weights(); });
  return !load.is_for_training() || last == layers.rend() || !last->dont_load;
}

bool adopt_classes(DataLoad& load) {
  const std::vector<Class>& stored = load.prior.meaning.classes;
  const bool fits = stored.size() == load.network.outputs() && keeps_outputs(load);
  load.dataset.meaning.classes = fits ? stored : std::vector<Class>(load.network.outputs());
  return fits;
}

std::vector<uint32_t> number_classes(std::span<const Class> found, Numbering numbering,
                                     DataLoad& load) {
  Dataset& dataset = load.dataset;
  std::vector<Class>& classes = dataset.meaning.classes;
  const ClassIndex index(classes, numbering.ignores_case);
  const auto is_number = [&](const Class& each) { return is_output_number(each, classes.size()); };
  const bool keeps_numbers =
      are_own_labels(classes) && (!numbering.may_add || std::ranges::all_of(found, is_number));
  std::vector<uint32_t> spare = spare_outputs(classes, found, index);

  std::vector<uint32_t> labels;
  std::vector<std::string> newcomers;
  std::vector<std::string> replaced;
  for (const Class& each : found) {
    if (const std::optional<uint32_t> known = index.find(each)) {
      labels.push_back(*known);
    } else if (keeps_numbers && is_number(each)) {
      labels.push_back(static_cast<uint32_t>(*each.value));
      classes[labels.back()] = {std::to_string(labels.back()), each.value};
    } else if (numbering.may_add && !spare.empty()) {
      labels.push_back(spare.back());
      spare.pop_back();
      if (const Class old = std::exchange(classes[labels.back()], each); !old.name.empty()) {
        newcomers.push_back(each.name);
        replaced.push_back(old.name);
      }
    } else {
      labels.push_back(classes.size() + dataset.unseen_classes.size());
      dataset.unseen_classes.push_back(each.name);
    }
  }
  if (!replaced.empty()) {
    dataset.warnings.push_back(
        fmt::format("the training of {} never saw {}; the outputs of {} now stand for them",
                    load.prior.weights, quoted_list(newcomers), quoted_list(replaced)));
  }
  return labels;
}

std::vector<std::string> classes_without_samples(std::span<const Class> classes,
                                                 const Split& split) {
  const std::set<uint32_t> labels(split.labels.begin(), split.labels.end());
  std::vector<std::string> names;
  for (uint32_t label = 0; label < classes.size(); ++label) {
    if (!classes[label].name.empty() && !labels.contains(label)) {
      names.push_back(classes[label].name);
    }
  }
  return names;
}

void review_classes(DataLoad& load, bool is_whole) {
  Dataset& dataset = load.dataset;
  std::vector<Class>& classes = dataset.meaning.classes;
  if (is_whole) {
    for (const uint32_t label : dataset.train.labels) {
      classes[label].is_trained = true;
    }
    const std::vector<std::string> empty = classes_without_samples(classes, dataset.train);
    if (load.is_for_training() && !empty.empty()) {
      dataset.warnings.push_back(fmt::format("{} has no training samples of {}: {}",
                                             load.request.source, counted(empty.size(), "class"),
                                             quoted_list(empty)));
    }
  }
  dataset.class_names.clear();
  for (Class& each : classes) {
    each.is_trained =
        each.is_trained || (!is_whole && !each.name.empty() && load.is_for_training());
    dataset.class_names.push_back(each.name);
  }
  warn_of_untrained_test_samples(dataset);
}

}  // namespace edgevp::formats
