#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "models/common/error.h"
#include "platform/formats/input_file.h"
#include "tests/onnx/protos.h"

namespace edgevp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Empty if the file is accepted.
std::string refusal_of(const std::filesystem::path& path) try {
  formats::Notices notices;
  const formats::OnnxModel model(path, 2, notices);
  return "";
} catch (const InputError& error) {
  EXPECT_THAT(error.what(), HasSubstr(path.string()));
  return error.what();
}

std::string refusal_of(const onnx::ModelProto& model) {
  return refusal_of(TempDir().write("model.onnx", model.SerializeAsString()));
}

/// The graph has the input `x`, weights `w` and the output `y`.
std::string refusal_of_nodes(const std::string& nodes, int opset = 17) {
  return refusal_of(
      model_of("(float[N,3,4,4] x, float[2,5,3,3] w) => (float[N] y) {" + nodes + "}", opset));
}

TEST(BadOnnxModels, UnsupportedOperatorsAreAllListedWithTheirNodes) {
  EXPECT_THAT(refusal_of_nodes("a = LSTM(x) b = LRN(a) c = LRN(b) d = Floor(c) y = Gather(w, d)"),
              AllOf(HasSubstr("4 operators that are not supported"),
                    HasSubstr("'LSTM' in node 'a'"), HasSubstr("'LRN' in nodes 'b', 'c'"),
                    HasSubstr("'Floor' of anything but constants in node 'd'"),
                    HasSubstr("'Gather' with a shape, index or condition that depends on the "
                              "samples in node 'y'")));
}

TEST(BadOnnxModels, BrokenGraphsAreRefusedByName) {
  for (const auto& [nodes, cause] : {
           std::pair{"q = QuantizeLinear(x, w) y = DequantizeLinear(q, w)", "quantised (node 'q'"},
           {"a = Add(x, b) b = Relu(a) y = Relu(b)", "a cycle, through the nodes 'b', 'a'"},
           {"y = Add(x, ghost)", "node 'y' reads 'ghost', which nothing defines"},
           {"y = Relu(x) y = Tanh(x)", "defines 'y' a second time"},
           {"z = Relu(x)", "no node gives its output 'y'"},
           {"y = Relu(w)", "does not depend on its input"},
           {"y = Add(x, w)",
            "node 'y' of type 'Add': the shapes [2, 3, 4, 4] and [2, 5, 3, 3] do not fit"},
           {"y = MatMul(x, w)", "do not fit a matrix product"},
           {"y = Conv(x, w)",
            "weights of [2, 5, 3, 3] in 1 group do not fit an input of [2, 3, 4, 4]"},
           {"y = MaxPool<kernel_shape = [5,5]>(x)", "the window is larger than the padded input"},
           {"y = MaxPool<kernel_shape = [2,2], strides = [0,1]>(x)", "must be from 1 to 4096"},
           {"y = Softmax<axis = 4>(x)", "a tensor of rank 4 has no axis 4"},
           {"y = Transpose<perm = [0,1,1,2]>(x)", "name one twice"},
           {"y = Concat<axis = 1>(x, w)", "cannot be joined along axis 1"},
           {"y = SequenceAt()", "outside an axis of size 0"},
           {"y = Cast<to = 7>(x)", "must stay float32"},
           {"s = Constant<value_ints = [5,-1]>() y = Reshape(x, s)", "cannot take the shape"},
           {"y = ReduceMean(x)", "does not have a row for each of 2 samples"},
           {"a, y = MaxPool<kernel_shape = [1,1]>(x)", "'y' is not a tensor that can be computed"},
       }) {
    EXPECT_THAT(refusal_of_nodes(nodes), HasSubstr(cause));
  }
}

TEST(BadOnnxModels, InputsAndOpsetsAreChecked) {
  const std::string rest = " => (float[N] y) { y = Relu(x) }";
  EXPECT_THAT(refusal_of(model_of("(float[N,2] x, float[N,2] mask)" + rest, 17, 2)),
              HasSubstr("one input, and it has 2: 'x', 'mask'"));
  EXPECT_THAT(refusal_of(model_of("(int64[N,2] x)" + rest)), HasSubstr("'x' has the type int64"));
  EXPECT_THAT(refusal_of(model_of("(float[N,3,H] x)" + rest)),
              HasSubstr("axis 2 of its input 'x' has no fixed size"));
  EXPECT_THAT(refusal_of_nodes("y = Relu(x)", 7), HasSubstr("opset 7, and opsets 8 to 21"));
  EXPECT_THAT(refusal_of_nodes("y = Relu(x)", 22), HasSubstr("opset 22"));
}

TEST(BadOnnxModels, LimitsAreStated) {
  const auto chain = [](int count) {
    std::string nodes = "v0 = Relu(x) ";
    for (int index = 1; index < count; ++index) {
      nodes += fmt::format("v{} = Tanh(v{}) ", index, index - 1);
    }
    return nodes + fmt::format("y = Identity(v{})", count - 1);
  };
  EXPECT_EQ(refusal_of_nodes(chain(511)), "");
  EXPECT_THAT(refusal_of_nodes(chain(512)),
              HasSubstr("512 layers after fusion, and the limit is 511"));
  EXPECT_THAT(
      refusal_of_nodes("s = Constant<value_ints = [99999,99999,1,1,1,1]>() y = Expand(x, s)"),
      HasSubstr("more than 2^30 values"));
  EXPECT_THAT(
      refusal_of_nodes("s = Constant<value_ints = [0,1,2,3,4,5,6,7,8]>() y = Unsqueeze(x, s)"),
      HasSubstr("13 axes, and the limit is 12"));
  EXPECT_THAT(
      refusal_of_nodes("a = Constant<value_int = 1>() b = Constant<value_int = 999999999>() "
                       "r = Range(a, b, a) y = Add(x, r)"),
      HasSubstr("constants need more than"));

  onnx::ModelProto nested = model_of("(float[N,2] x) => (float[N] y) { y = Relu(x) }");
  onnx::GraphProto* graph = nested.mutable_graph();
  for (int depth = 0; depth < 40; ++depth) {
    graph = graph->add_node()->add_attribute()->mutable_g();
  }
  EXPECT_THAT(refusal_of(nested), HasSubstr("nests graphs more than 32 deep"));
}

TEST(BadOnnxModels, OtherFilesAreToldApart) {
  const TempDir folder;
  const std::string whole = formats::read_whole_file(source_file("examples/vit.onnx"), 1 << 20);
  for (const auto& [content, cause] :
       {std::pair<std::string, const char*>{"", "not an ONNX model"},
        {"[net]\nbatch=1\n", "not an ONNX model"},
        {whole.substr(0, whole.size() / 2), "truncated"},
        {"PK\3\4", "use torch.onnx.export"},
        {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"}}) {
    EXPECT_THAT(refusal_of(folder.write("model.onnx", content)), HasSubstr(cause));
  }
}

TEST(BadOnnxModels, InitializersAreChecked) {
  onnx::ModelProto model =
      model_of("(float[N,2] x, float[2,2] w) => (float[N,2] y) { y = MatMul(x, w) }");
  onnx::TensorProto& weights = *model.mutable_graph()->mutable_initializer(0);
  weights.set_float_data(0, NAN);
  EXPECT_THAT(refusal_of(model), HasSubstr("'w' holds NaN"));
  weights.add_float_data(1);
  EXPECT_THAT(refusal_of(model),
              HasSubstr("tensor 'w': it has 5 values, which does not fit its shape [2, 2]"));
}

class OnnxExternalData : public testing::Test {
 protected:
  /// Writes the model, whose weights are the second and third floats of the file at `location`.
  std::filesystem::path model_with_data_at(const std::string& location) {
    onnx::ModelProto model =
        model_of("(float[N,2] x, float[2] w) => (float[N,2] y) { y = Mul(x, w) }");
    onnx::TensorProto& weights = *model.mutable_graph()->mutable_initializer(0);
    weights.clear_float_data();
    weights.set_data_location(onnx::TensorProto::EXTERNAL);
    for (const auto& [key, value] :
         {std::pair{"location", location}, {"offset", "4"}, {"length", "8"}}) {
      auto& entry = *weights.add_external_data();
      entry.set_key(key);
      entry.set_value(value);
    }
    return folder_.write("inner/model.onnx", model.SerializeAsString());
  }

  const Floats values_{1, 2, 3, 4};
  const std::string bytes_{reinterpret_cast<const char*>(values_.data()), 16};
  TempDir folder_;
};

TEST_F(OnnxExternalData, IsReadAndWrittenIntoOneFile) {
  folder_.write("inner/weights/data", bytes_);
  formats::Notices notices;
  const formats::OnnxModel model(model_with_data_at("weights/data"), 2, notices);
  EXPECT_EQ(model.parameters, (Floats{2, 3}));
  const formats::OnnxModel again(folder_.write("final.onnx", model.encode(Floats{5, 6})), 2,
                                 notices);
  EXPECT_EQ(again.parameters, (Floats{5, 6}));
}

TEST_F(OnnxExternalData, MustBeWholeAndInTheModelsFolder) {
  const std::filesystem::path outside = folder_.write("data", bytes_);
  folder_.write("inner/short", bytes_.substr(0, 11));
  std::filesystem::create_symlink(outside, folder_ / "inner/link");
  EXPECT_THAT(refusal_of(model_with_data_at("absent")), HasSubstr("data file 'absent' is missing"));
  EXPECT_THAT(refusal_of(model_with_data_at("short")), HasSubstr("'short' is truncated"));
  for (const std::string& location :
       {outside.string(), std::string("../data"), std::string("link")}) {
    EXPECT_THAT(refusal_of(model_with_data_at(location)),
                HasSubstr("is outside the model's folder"));
  }
}

TEST(BadOnnxModels, ChangedBytesGiveAModelOrARefusal) {
  const std::string whole =
      model_of(R"((float[2,2,4,4] x, float[3,2,3,3] w, float[3] s) => (float[2,3] y)
      <int64[2] shape = {0,-1}> {
        c = Conv<pads = [1,1,1,1], strides = [2,2]>(x, w)
        n = BatchNormalization(c, s, s, s, s)
        t = Transpose<perm = [0,1,3,2]>(n)
        m = MatMul(n, t)
        p = AveragePool<kernel_shape = [2,2]>(m)
        y = Reshape(p, shape)
      })")
          .SerializeAsString();
  const TempDir folder;
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 200; ++round) {
    std::string changed = whole;
    changed[random() % changed.size()] ^= static_cast<char>(1 << random() % 8);
    accepted += refusal_of(folder.write("model.onnx", changed)).empty();
  }
  EXPECT_GT(accepted, 20);
  EXPECT_LT(accepted, 180);
}

}  // namespace
}  // namespace edgevp::test
