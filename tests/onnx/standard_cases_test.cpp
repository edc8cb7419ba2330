// The standard's own cases, from libonnx-testdata, for every operator that the importer names.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <set>

#include "models/common/error.h"
#include "platform/formats/input_file.h"
#include "platform/formats/onnx/operators.h"
#include "tests/onnx/protos.h"

namespace edgevp::test {
namespace {

namespace fs = std::filesystem;
namespace importer = formats::importer;

/// Cases of those operators that are left out, by their names.
const std::regex kOutOfScope(
    // Other types than float32, which only constants may have; strings, sequences and optionals.
    "int8|int16|uint|float16|STRING|BFLOAT16|to_FLOAT16|identity_(opt|sequence)|if_(opt|seq)|"
    "sequence"
    // Windows in three dimensions.
    "|(pool|transpose)_3d|(Pool|Conv)3d"
    // Modes of resizing that are refused.
    "|cubic|tf_crop"
    // PyTorch and ONNX Runtime align the corners of the rounded size, and this case does not.
    "|downsample_scales_linear_align_corners"
    // PRelu as it was before opset 7; signal windows, whose expected values have a short pi.
    "|multiparam|window"
    // Batch statistics and random masks, which belong to training and not to a prediction.
    "|training_mode|training_dropout"
    // A diagonal, and tensors without elements.
    "|einsum_batch_diagonal|allowzero|start_out_of_bounds|shape_zero|tri[ul]_zero|zero_size");

enum class Form {
  one_sample,  ///< The whole first input is one sample.
  batch,       ///< Its first axis is the batch.
  constants,   ///< All the inputs are constants, so that the host computes what it can.
};

template <typename Proto>
Proto read_proto(const fs::path& path) {
  Proto proto;
  proto.ParseFromString(formats::read_whole_file(path, formats::kGibibyte));
  return proto;
}

struct Case {
  explicit Case(const fs::path& folder)
      : model(read_proto<onnx::ModelProto>(folder / "model.onnx")) {
    for (const auto& [tensors, name] : {std::pair{&inputs, "input_"}, {&outputs, "output_"}}) {
      const auto next = [&, list = tensors, prefix = name] {
        return folder / "test_data_set_0" / (prefix + std::to_string(list->size()) + ".pb");
      };
      while (fs::exists(next())) {
        tensors->push_back(read_proto<onnx::TensorProto>(next()));
      }
    }
    // These operators have not changed between their opsets and our first.
    auto& opset = *model.mutable_opset_import(0);
    opset.set_version(std::max(opset.version(), importer::kFirstOpset));
  }

  onnx::ModelProto model;
  std::vector<onnx::TensorProto> inputs;
  std::vector<onnx::TensorProto> outputs;
};

onnx::NodeProto& add_node(onnx::GraphProto& graph, const std::string& type,
                          const std::vector<std::string>& inputs, const std::string& output) {
  onnx::NodeProto& node = *graph.add_node();
  node.set_op_type(type);
  node.mutable_input()->Add(inputs.begin(), inputs.end());
  node.add_output(output);
  return node;
}

/// The case as a model with one input and one output.
onnx::ModelProto in_form(const Case& given, Form form, int output) {
  onnx::ModelProto model = given.model;
  onnx::GraphProto& graph = *model.mutable_graph();
  for (size_t index = form == Form::constants ? 0 : 1; index < given.inputs.size(); ++index) {
    if (form == Form::constants) {
      onnx::AttributeProto& value =
          *add_node(graph, "Constant", {}, graph.input(index).name()).add_attribute();
      value.set_name("value");
      *value.mutable_t() = given.inputs[index];
    } else {
      (*graph.add_initializer() = given.inputs[index]).set_name(graph.input(index).name());
    }
  }
  graph.mutable_output()->SwapElements(0, output);
  if (form == Form::constants) {
    *graph.mutable_input() = model_of("(float[1] zero) => (float[1] zero) {}").graph().input();
    add_node(graph, "CastLike", {graph.output(0).name(), "zero"}, "as float");
    add_node(graph, "Add", {"as float", "zero"}, "its result");
    graph.mutable_output(0)->set_name("its result");
  } else if (form == Form::one_sample) {
    onnx::TensorProto& shape = *graph.add_initializer();
    shape.set_name("its shape");
    shape.set_data_type(onnx::TensorProto::INT64);
    shape.add_dims(given.inputs[0].dims_size());
    *shape.mutable_int64_data() = given.inputs[0].dims();
    add_node(graph, "Reshape", {"flat", "its shape"}, graph.input(0).name());
    const std::string size = std::to_string(floats_of(given.inputs[0]).size());
    *graph.mutable_input(0) =
        model_of("(float[" + size + "] flat) => (float[1] flat) {}").graph().input(0);
  }
  return model;
}

bool takes_form(const Case& given, Form form, int output) {
  const onnx::NodeProto& node = given.model.graph().node(0);
  const bool has_samples =
      !given.inputs.empty() && given.inputs[0].data_type() == onnx::TensorProto::FLOAT &&
      (given.outputs[output].data_type() == onnx::TensorProto::FLOAT ||
       (given.outputs[output].data_type() == onnx::TensorProto::BOOL &&
        node.op_type() != "IsNaN")) &&
      !importer::contains(importer::all_operators().at(node.op_type()).constants, 0);
  if (form != Form::batch) {
    return form == Form::constants || has_samples;
  }
  return has_samples && given.inputs[0].dims_size() > 1 && given.outputs[output].dims_size() > 0 &&
         given.inputs[0].dims(0) > 1 && given.inputs[0].dims(0) == given.outputs[output].dims(0);
}

void check_case(const Case& given, Form form, int output) try {
  const Imported imported(in_form(given, form, output),
                          form == Form::batch ? given.inputs[0].dims(0) : 1);
  Floats actual =
      imported.predict(form == Form::constants ? Floats{0} : floats_of(given.inputs[0]));
  const Floats expected = floats_of(given.outputs[output]);
  ASSERT_EQ(actual.size(), expected.size());
  for (auto row = actual.begin(); imported.model.ends_in_softmax && row != actual.end();) {
    const std::span logits(row, imported.model.network.outputs());
    const float largest = std::ranges::max(logits);
    float total = 0;
    std::ranges::for_each(logits,
                          [&](float& value) { total += value = std::exp(value - largest); });
    row = std::ranges::transform(logits, row, [=](float value) { return value / total; }).out;
  }
  for (size_t at = 0; at < actual.size(); ++at) {
    if (actual[at] != expected[at] && !(std::isnan(actual[at]) && std::isnan(expected[at]))) {
      ASSERT_NEAR(actual[at], expected[at], 1e-5 + 1e-4 * std::abs(expected[at])) << "at " << at;
    }
  }
} catch (const InputError& error) {
  ADD_FAILURE() << error.what();
}

/// Returns how many cases there were.
int check_cases(const std::string& suite) {
  int count = 0;
  for (const fs::path& folder :
       fs::directory_iterator("/usr/share/libonnx-testdata/data/" + suite)) {
    if (std::regex_search(folder.filename().string(), kOutOfScope) ||
        !std::ranges::all_of(
            read_proto<onnx::ModelProto>(folder / "model.onnx").graph().node(),
            [](const auto& node) { return importer::all_operators().contains(node.op_type()); })) {
      continue;
    }
    const Case given(folder);
    ++count;
    // The others' further outputs are masks, indices and statistics, which no layer gives.
    const size_t outputs =
        given.model.graph().node(0).op_type() == "Split" ? given.outputs.size() : 1;
    for (int output = 0; output < static_cast<int>(outputs); ++output) {
      for (const Form form : {Form::one_sample, Form::batch, Form::constants}) {
        SCOPED_TRACE(folder.filename().string() + " in form " +
                     std::to_string(static_cast<int>(form)));
        if (takes_form(given, form, output)) {
          check_case(given, form, output);
        }
      }
    }
  }
  return count;
}

TEST(OnnxStandard, EachOperatorPassesItsCases) {
  EXPECT_EQ(check_cases("node"), 469);
}

TEST(OnnxStandard, PyTorchsLayersPassTheirCases) {
  EXPECT_EQ(check_cases("pytorch-converted"), 66);
}

}  // namespace
}  // namespace edgevp::test
