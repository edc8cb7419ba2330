#include "platform/formats/onnx/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

#include "models/common/error.h"
#include "platform/formats/onnx/naming.h"
#include "platform/formats/onnx/operators.h"
#include "sw/plan/parameters.h"

namespace edgevp::formats {
namespace importer {
namespace {

/// How the file's first axis is read.
struct Batch {
  int64_t samples = 1;
  bool mixes = false;    ///< The layers see it as an axis like any other.
  bool expands = false;  ///< See `Scope::expanded_to`.
};

struct Drafted {
  std::vector<Draft> drafts;
  Dims output_dims;  ///< Of one sample.
  bool ends_in_softmax = false;
};

/// An input with one axis of a fixed size is one sample.
Dims sample_dims(const File& file) {
  const Dims& dims = file.input_dims;
  return {dims.begin() + (dims.size() == 1 && dims[0] != 0 ? 0 : 1), dims.end()};
}

/// With the channels first.
Dims stored_dims(const File& file, const Survey& survey) {
  const Dims dims = sample_dims(file);
  return survey.channels_last ? Dims{dims[2], dims[0], dims[1]} : dims;
}

Value input_value(const File& file, const Survey& survey, Batch batch) {
  Value value{.layer = Value::kInput,
              .axes = dense_axes(stored_dims(file, survey), batch.mixes ? batch.samples : 1)};
  if (value.rank() < file.input_dims.size()) {
    value.axes.insert(value.axes.begin(),
                      merged({{batch.samples, batch.mixes ? 1 : 0, !batch.mixes}}));
  }
  element_count(value.dims());
  return survey.channels_last ? transposed(value, {0, 2, 3, 1}) : value;
}

/// Lays the output out as the last layer's, with the samples fastest.
int finish(Builder& build, Value output, Batch batch, Drafted& result) {
  const bool leads =
      output.rank() != 0 && output.dim(0) % batch.samples == 0 &&
      (batch.mixes || (!output.axes[0].empty() && merged(output.axes[0])[0].is_batch));
  if (output.is_constant() || (batch.samples > 1 && !batch.mixes && output.batch_pieces() == 0)) {
    throw InputError("its output does not depend on its input");
  }
  if (batch.mixes && !leads) {
    throw InputError("its output of {} does not have a row for each of {} samples",
                     shown(output.dims()), batch.samples);
  }
  if (batch.samples > 1 && !leads && output.dim(0) == batch.samples) {
    throw MixesSamples{};
  }
  Dims& dims = result.output_dims = output.dims();
  const auto axis = batch.mixes || batch.samples == 1
                        ? 0
                        : std::ranges::find_if(output.axes, has_batch) - output.axes.begin();
  if (!dims.empty() && dims[axis] == batch.samples) {
    dims.erase(dims.begin() + axis);
  } else if (!dims.empty()) {
    dims[axis] /= batch.samples;
  }
  const int64_t size = output.size() / batch.samples;
  if (batch.mixes) {
    output = swapped(build.reshape(output, {batch.samples, size}), 0, 1);
  }
  if (output.layer >= 0) {
    const Draft& last = build.drafts[output.layer];
    const int64_t classes = last.size / last.layer.groups / last.layer.repeats;
    // In a pass that mixes them, the samples must be what the softmax keeps apart.
    const bool keeps_samples_apart =
        !batch.mixes || (output.axes[1].size() == 1 &&
                         output.axes[1][0].step == (last.layer.groups == 1 ? 1 : classes));
    result.ends_in_softmax = last.layer.kind == plan::LayerKind::distribution &&
                             !last.layer.logarithmic && classes == size && size > 1 &&
                             keeps_samples_apart && output.distinct() == last.size;
    output.layer = result.ends_in_softmax ? last.sources[0] : output.layer;
  }
  output = build.in_order(output);
  return output.layer >= 0 ? output.layer : build.apply(output, {plan::Activation::linear}).layer;
}

Drafted draft_layers(const File& file, const Survey& survey, Batch batch,
                     const Unshareable& unshareable) {
  // Constants may be several times the file's size, as where layers share their weights.
  int64_t budget = int64_t{1} << 23;
  for (const auto& [name, tensor] : file.initializers) {
    budget += 16 * std::ssize(*tensor.numbers);
  }
  for (const Node& node : file.nodes) {
    for (const auto& [name, attribute] : node.attributes) {
      budget += attribute.tensor ? 4 * std::ssize(*attribute.tensor->numbers) : 0;
    }
  }
  const Value input = input_value(file, survey, batch);
  Builder build(input.distinct(), std::min<int64_t>(budget, plan::kMaxElements / 2), unshareable);
  Scope scope(file, survey, build);
  scope.expanded_to = batch.expands ? batch.samples : 1;
  scope.values[file.input] = input;
  for (const Node* node : survey.nodes) {
    scope.run(*node);
  }
  if (survey.nodes.empty()) {
    throw InputError("no node gives its output {}", in_quotes(file.outputs[0]));
  }
  Drafted result;
  const int last = finish(build, scope.value(file.outputs[0]), batch, result);
  result.drafts = fused(std::move(build.drafts), last, unshareable);
  if (result.drafts.size() >= plan::kMaxLayers) {
    throw InputError("it has {} layers after fusion, and the limit is {}", result.drafts.size(),
                     plan::kMaxLayers - 1);
  }
  return result;
}

/// Ties the arrays that hold the same values of an initializer. Those that overlap in any other
/// way cannot be kept equal: their initializers are returned.
Unshareable tie_arrays(std::vector<Draft>& drafts) {
  Unshareable conflicts;
  std::map<const Tensor*, std::vector<plan::Tie>> owners;
  std::map<const Tensor*, std::vector<bool>> held;
  for (size_t index = 0; index < drafts.size(); ++index) {
    for (const plan::Learnt which : plan::kLearnt) {
      const Array& array = drafts[index][which];
      if (array.initializer == nullptr) {
        drafts[index].layer.frozen |= drafts[index].layer.has_parameters() ? plan::bit(which) : 0;
        continue;
      }
      std::vector<plan::Tie>& earlier = owners[array.initializer];
      const auto same = std::ranges::find_if(earlier, [&](plan::Tie owner) {
        return drafts[owner.layer][owner.array].positions == array.positions;
      });
      if (same != earlier.end()) {
        drafts[index].layer.ties[static_cast<size_t>(which)] = *same;
        continue;
      }
      earlier.push_back({static_cast<uint16_t>(index), which, true});
      std::vector<bool>& is_held = held[array.initializer];
      is_held.resize(array.initializer->numbers->size());
      for (const uint32_t position : array.positions) {
        if (is_held[position]) {
          conflicts.insert(array.initializer);
        }
        is_held[position] = true;
      }
    }
  }
  return conflicts;
}

Drafted draft_and_tie(const File& file, const Survey& survey, Batch batch) {
  for (Unshareable unshareable;;) {
    Drafted result = draft_layers(file, survey, batch, unshareable);
    Unshareable conflicts = tie_arrays(result.drafts);
    if (conflicts.empty()) {
      return result;
    }
    unshareable.merge(conflicts);
  }
}

/// Keeps the samples apart if there is a way, and notes in `batch` which it took.
Drafted draft_for_batch(const File& file, const Survey& survey, Batch& batch) try {
  return draft_and_tie(file, survey, batch);
} catch (const MixesSamples&) {
  if (batch.mixes) {
    throw std::logic_error("an ONNX model has no batch to mix");
  }
  batch.expands = !batch.expands && file.input_dims[0] != 0;
  batch.mixes = !batch.expands;
  return draft_for_batch(file, survey, batch);
}

plan::Shape input_shape_of(const Dims& dims) {
  const auto size = static_cast<uint32_t>(element_count(dims));
  if (dims.size() < 2) {
    return {size, 1, 1};
  }
  const auto height = static_cast<uint32_t>(dims[dims.size() - 2]);
  const auto width = static_cast<uint32_t>(dims.back());
  return {size / height / width, height, width};
}

/// Where only the size counts, a layer shows the shape of its source if that has the same size.
void add_layer(plan::Network& network, const Draft& draft) {
  const uint32_t index = network.layer_count++;
  plan::Layer& layer = network.layers[index] = draft.layer;
  for (const int source : draft.sources) {
    layer.sources.layers[layer.sources.count++] = source < 0 ? plan::kNetworkInput : source;
    const plan::Shape shape = source < 0 ? network.input : network.layers[source].output;
    if (shape.size() == layer.output.size() && layer.kind == plan::LayerKind::elementwise &&
        layer.output.pixels() == 1) {
      layer.output = shape;
    }
  }
  if (const char* reason = plan::resolve(network, index)) {
    throw InputError("node {} of type {}: {}", in_quotes(draft.node->name),
                     in_quotes(draft.node->type), reason);
  }
}

void add_parameters(std::vector<float>& parameters, const Draft& draft, const plan::Layer& layer) {
  const plan::ParameterLayout layout = plan::parameter_layout(layer);
  parameters.resize(parameters.size() + layout.count);
  const auto first = parameters.end() - static_cast<ptrdiff_t>(layout.count);
  std::fill_n(first + layout.scales.offset, layout.scales.count, 1);
  for (const plan::Learnt array : plan::kLearnt) {
    std::ranges::copy(draft[array].values, first + layout[array].offset);
  }
  std::ranges::copy(draft.statistics[0], first + layout.rolling_mean.offset);
  std::ranges::copy(draft.statistics[1], first + layout.rolling_variance.offset);
}

}  // namespace
}  // namespace importer

struct OnnxModel::Origin {
  explicit Origin(const std::filesystem::path& path) : file(path) {}

  importer::File file;
  std::vector<importer::Draft> drafts;  ///< They point into `file`.
};

bool is_onnx_file(const std::filesystem::path& path) {
  return to_lower(path.extension().string()) == ".onnx";
}

OnnxModel::OnnxModel(const std::filesystem::path& path, uint32_t samples_per_step,
                     Notices& notices) {
  using namespace importer;
  const auto origin = std::make_shared<Origin>(path);
  const File& file = origin->file;
  try {
    if (samples_per_step == 0 || samples_per_step > plan::kMaxBatch) {
      throw InputError("the batch must be from 1 to {}", plan::kMaxBatch);
    }
    const Survey survey(file);
    input_shape = sample_dims(file);
    channels_last = survey.channels_last;
    const int64_t given = input_shape.size() == file.input_dims.size() ? 1 : file.input_dims[0];
    Batch batch{given == 0 ? samples_per_step : given};
    Drafted drafted = draft_for_batch(file, survey, batch);

    network.input = input_shape_of(stored_dims(file, survey));
    network.mixes_samples = batch.mixes;
    network.batch = batch.mixes ? batch.samples : samples_per_step;
    network.subdivisions = (samples_per_step + network.batch - 1) / network.batch;
    for (const Draft& draft : drafted.drafts) {
      add_layer(network, draft);
      add_parameters(parameters, draft, network.layers[network.layer_count - 1]);
    }
    if (const plan::Refusal refusal = plan::resolve(network)) {
      throw InputError("{}", refusal.reason);
    }
    layers = name_layers(drafted.drafts);
    output_shape = drafted.output_dims;
    ends_in_softmax = drafted.ends_in_softmax;
    std::ranges::move(export_notices(file, survey, drafted.drafts, network),
                      std::back_inserter(notices));
    if (batch.mixes && given != 0) {
      notices.push_back(fmt::format(
          "the model mixes the samples of its fixed batch of {}, so a step is {} of that many, {} "
          "in all",
          given,
          network.subdivisions == 1 ? "one pass" : fmt::format("{} passes", network.subdivisions),
          network.samples_per_step()));
    }
    origin->drafts = std::move(drafted.drafts);
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
  origin_ = origin;
}

uint64_t OnnxModel::trained_count() const {
  uint64_t count = 0;
  for (const importer::Draft& draft : origin_->drafts) {
    for (size_t array = 0; array < draft.arrays.size(); ++array) {
      count += draft.layer.ties[array].is_set ? 0 : draft.arrays[array].positions.size();
    }
  }
  return count;
}

std::string OnnxModel::encode(std::span<const float> values) const {
  using namespace importer;
  if (values.size() != parameters.size()) {
    throw std::invalid_argument("the values are not the model's parameters");
  }
  std::vector<Replacement> replacements;
  std::map<const Tensor*, std::vector<float>> trained;
  for (size_t index = 0; const Draft& draft : origin_->drafts) {
    const plan::ParameterLayout layout = plan::parameter_layout(network.layers[index++]);
    for (const plan::Learnt which : plan::kLearnt) {
      const Array& array = draft[which];
      if (const Tensor* tensor = array.initializer) {
        std::vector<float>& all =
            trained.try_emplace(tensor, tensor->numbers->begin(), tensor->numbers->end())
                .first->second;
        for (size_t at = layout[which].offset; const uint32_t position : array.positions) {
          for (size_t to = position; to < all.size(); to += all.size() / array.copies) {
            all[to] = values[at];
          }
          ++at;
        }
      }
    }
    for (size_t input = kFirstStatistic;
         const plan::Extent extent : {layout.rolling_mean, layout.rolling_variance}) {
      if (const Node* node = draft.batch_norm) {
        const auto statistics = values.subspan(extent.offset, extent.count);
        replacements.push_back(
            {node->inputs[input], {statistics.begin(), statistics.end()}, node, input});
      }
      ++input;
    }
    values = values.subspan(layout.count);
  }
  for (auto& [tensor, all] : trained) {
    replacements.push_back({tensor->name, std::move(all)});
  }
  return origin_->file.encode(replacements);
}

}  // namespace edgevp::formats
