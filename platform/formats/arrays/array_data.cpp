// Samples from NumPy's arrays, named as Keras saves them.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "models/common/error.h"
#include "platform/formats/arrays/npy.h"
#include "platform/formats/classes.h"
#include "platform/formats/data_sources.h"
#include "sw/abi/job.h"

namespace edgevp::formats {
namespace {

using Axes = std::vector<uint64_t>;
using Keys = std::initializer_list<std::string_view>;

Axes without_ones(Axes axes) {
  std::erase(axes, 1);
  return axes;
}

class ArrayReader {
 public:
  ArrayReader(const std::filesystem::path& path, DataLoad& load) : load_(load) {
    for (auto& [key, open] : list_arrays(path)) {
      arrays_[to_lower(key)] = std::move(open);
    }
    if (arrays_.size() == 1 && !is_directory(path)) {
      arrays_ = {{"x", arrays_.begin()->second}};
    }
  }

  void read() {
    std::optional<NpyArray> train = open({"x_train", "train_x", "train_images"});
    std::optional<NpyArray> test = open({"x_test", "test_x", "test_images", "x_val", "x_valid"});
    std::optional<NpyArray> train_truth = open({"y_train", "train_y", "train_labels"});
    std::optional<NpyArray> test_truth =
        open({"y_test", "test_y", "test_labels", "y_val", "y_valid"});
    if (!train && !test) {
      (load_.is_for_training() ? train : test) = open({"x"});
      (load_.is_for_training() ? train_truth : test_truth) = open({"y"});
    }
    if (!train && !test) {
      std::vector<std::string> names;
      for (const auto& [key, unused] : arrays_) {
        names.push_back(key);
      }
      throw InputError("{} has neither x_train nor x_test; its arrays are {}", load_.request.source,
                       names.empty() ? "none" : quoted_list(names));
    }
    if (train && test && load_.is_for_training() && load_.request.max_test != 0 &&
        train_truth.has_value() != test_truth.has_value()) {
      throw InputError("{} has {} but no {}", load_.request.source,
                       train_truth ? "y_train" : "y_test", train_truth ? "y_test" : "y_train");
    }
    has_any_truth_ = train_truth || test_truth;
    load_.dataset.train = read_split(train, train_truth, load_.request.max_train);
    load_.dataset.test = read_split(test, test_truth, load_.request.max_test);
    if (!load_.dataset.train.labels.empty() && !load_.dataset.test.targets.empty()) {
      throw InputError("{}: y_train holds classes, and y_test does not", load_.request.source);
    }
  }

 private:
  std::optional<NpyArray> open(Keys keys) const {
    for (const std::string_view key : keys) {
      if (const auto found = arrays_.find(std::string(key)); found != arrays_.end()) {
        return found->second();
      }
    }
    return std::nullopt;
  }

  /// Whether the samples have their channels last. Throws InputError if they do not fit.
  bool has_channels_last(const NpyArray& inputs) const {
    const auto [channels, height, width] = load_.network.input;
    const bool model_has = load_.request.channels_last;
    const Axes first{channels, height, width};
    const Axes last{height, width, channels};
    const Axes declared = !load_.request.sample_shape.empty() ? load_.request.sample_shape : first;
    if (!inputs.shape().empty() && inputs.row_size() == load_.network.input.size()) {
      const Axes sample = without_ones({inputs.shape().begin() + 1, inputs.shape().end()});
      if (sample == without_ones(declared) ||
          std::min(sample.size(), without_ones(declared).size()) < 2) {
        return model_has;
      }
      if (declared.size() == 3 && sample == without_ones(model_has ? first : last)) {
        return !model_has;
      }
    }
    throw InputError("{} has the shape {}, and the network takes samples of {}", inputs.name(),
                     spell_shape(inputs.shape()), spell_shape(declared));
  }

  Split read_split(std::optional<NpyArray>& inputs, std::optional<NpyArray>& truth,
                   uint32_t limit) {
    if (!inputs || limit == 0) {
      return {};
    }
    const bool channels_last = has_channels_last(*inputs);
    const auto available = static_cast<uint32_t>(std::min<uint64_t>(inputs->rows(), kAllSamples));
    Split split{.count = std::min(limit, available), .available = available};
    load_.check_size(inputs->name(), inputs->rows_to_read(split.count),
                     inputs->holds_bytes() ? 1 : sizeof(float));
    if (inputs->holds_bytes()) {
      split.pixels = inputs->read_rows<uint8_t>(split.count);
    } else {
      split.features = inputs->read_rows<float>(split.count);
    }
    if (channels_last) {
      put_channels_first(split, load_.network.input);
    }

    if (truth) {
      read_truth(*inputs, *truth, split);
    } else if (!has_any_truth_ && load_.network.outputs() == load_.network.input.size()) {
      load_.dataset.reconstructs_images = true;
    } else if (load_.is_for_training()) {
      throw InputError(
          "{} has no y beside it, so the target is the input; but the network has {} for {}",
          inputs->name(), counted(load_.network.outputs(), "output"),
          counted(load_.network.input.size(), "input"));
    } else {
      split.labels.assign(split.count, abi::job::kNoLabel);
      load_.dataset.is_scored = false;
    }
    return split;
  }

  void read_truth(const NpyArray& inputs, NpyArray& truth, Split& split) {
    const uint32_t outputs = load_.network.outputs();
    if (truth.rows() != inputs.rows()) {
      throw InputError("{} has {}, but {} has {}", inputs.name(), counted(inputs.rows(), "sample"),
                       truth.name(), truth.rows());
    }
    if (truth.row_size() != 1 && truth.row_size() != outputs) {
      throw InputError("{} has the shape {}; it needs a class for each sample, or {}", truth.name(),
                       spell_shape(truth.shape()), counted(outputs, "value"));
    }
    if (truth.rows_to_read(split.count) * truth.row_size() >
        load_.request.max_bytes / sizeof(float)) {
      throw InputError("{} exceeds the DRAM that is left; raise dram.size with --set",
                       truth.name());
    }
    std::vector<float> values = truth.read_rows<float>(split.count);
    if (truth.row_size() != outputs) {
      read_labels(truth.name(), values, split);
    } else if (outputs > 1 && ends_in_softmax(load_.network) && are_one_hot(values)) {
      for (auto row = values.begin(); row != values.end(); row += outputs) {
        split.labels.push_back(std::find(row, row + outputs, 1) - row);
      }
    } else {
      // Bytes of an input's size are images, as the inputs' are.
      if (truth.holds_bytes() && truth.shape().size() > 2) {
        std::ranges::for_each(values, [](float& value) { value /= 255; });
      }
      split.targets = std::move(values);
      load_.dataset.target_columns.resize(outputs);
      for (uint32_t output = 0; output < outputs; ++output) {
        load_.dataset.target_columns[output].name = fmt::format("y{}", output);
      }
    }
    load_.numbered_classes = split.labels.empty() ? 0 : outputs;
  }

  void read_labels(const std::string& name, std::span<const float> values, Split& split) const {
    for (const float value : values) {
      if (value < 0 || value != std::floor(value) || value >= 1e9F) {
        throw InputError(
            "{}: sample {} is {}, which is no class; targets need a value for each of the {}", name,
            split.labels.size(), value, counted(load_.network.outputs(), "output"));
      }
      load_.check_label(name, split.labels.size(), static_cast<uint32_t>(value));
      split.labels.push_back(static_cast<uint32_t>(value));
    }
  }

  bool are_one_hot(std::span<const float> values) const {
    const uint32_t outputs = load_.network.outputs();
    for (; !values.empty(); values = values.subspan(outputs)) {
      const std::span<const float> row = values.first(outputs);
      if (std::ranges::count(row, 1) != 1 || std::ranges::count(row, 0) != outputs - 1) {
        return false;
      }
    }
    return true;
  }

  DataLoad& load_;
  NpyArrays arrays_;
  bool has_any_truth_ = false;
};

}  // namespace

bool holds_arrays(const std::filesystem::path& path) {
  return to_lower(path.extension().string()) == ".npz" || !list_arrays(path).empty();
}

void load_arrays(const std::filesystem::path& path, DataLoad& load) {
  ArrayReader(path, load).read();
}

}  // namespace edgevp::formats
