// Small graphs in the styles of several exporters: what is fused, trained and written back.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>

#include "tests/onnx/protos.h"

namespace edgevp::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;

std::string number_node(const std::string& name, const std::string& value) {
  return name + " = Constant<value = float {" + value + "}>()\n";
}

TEST(OnnxGraphs, KerassTransposesCancel) {
  const onnx::ModelProto proto = model_of(R"(
      (float[N,2,3,2] x, float[4,2,1,1] w1, float[4] b1, float[2,4,1,1] w2,
       float[12,3] w3, float[3] b3) => (float[N,3] y) {
        t1 = Transpose<perm = [0,3,1,2]>(x)
        c1 = Conv<auto_pad = "SAME_UPPER">(t1, w1)
        t2 = Transpose<perm = [0,2,3,1]>(c1)
        a1 = Add(t2, b1)
        r1 = Relu(a1)
        t3 = Transpose<perm = [0,3,1,2]>(r1)
        c2 = Conv(t3, w2)
        t4 = Transpose<perm = [0,2,3,1]>(c2)
        flat = Flatten(t4)
        m = MatMul(flat, w3)
        logits = Add(m, b3)
        y = Softmax(logits)
      })");
  const Imported imported(proto, 2);
  EXPECT_EQ(imported.types(), "Conv+Add+Relu Conv MatMul+Add");
  EXPECT_TRUE(imported.model.channels_last);
  EXPECT_TRUE(imported.model.ends_in_softmax);
  EXPECT_EQ(imported.model.network.input, (plan::Shape{2, 2, 3}));
  EXPECT_THAT(imported.model.input_shape, ElementsAre(2, 3, 2));
  EXPECT_THAT(imported.model.output_shape, ElementsAre(3));

  const auto dense = [&](const Floats& inputs, const char* name, size_t width, bool by_rows) {
    const Floats weights = initializer_of(proto, name);
    const size_t outputs = weights.size() / width;
    Floats results(inputs.size() / width * outputs);
    for (size_t at = 0; at < results.size(); ++at) {
      for (size_t each = 0; each < width; ++each) {
        results[at] +=
            inputs[at / outputs * width + each] *
            weights[by_rows ? at % outputs * width + each : each * outputs + at % outputs];
      }
    }
    return results;
  };
  const auto biased = [&](Floats values, const char* name, float least) {
    const Floats biases = initializer_of(proto, name);
    for (size_t at = 0; at < values.size(); ++at) {
      values[at] = std::max(values[at] + biases[at % biases.size()], least);
    }
    return values;
  };
  const Floats samples = random_floats(24, 1);
  const Floats hidden = dense(biased(dense(samples, "w1", 2, true), "b1", 0), "w2", 4, true);
  EXPECT_THAT(imported.predict(samples),
              Pointwise(FloatNear(1e-4F), biased(dense(hidden, "w3", 12, false), "b3", -INFINITY)));
}

TEST(OnnxGraphs, SpelledOutLayersAreRecognised) {
  const Imported imported(
      model_of(R"((float[N,3,4] x, float[4] g, float[4] b, float[4,5] w) => (float[N,3,5] y) {)" +
                   number_node("two", "2.0") + number_node("eps", "0.00001") +
                   number_node("one", "1.0") + number_node("root", "1.4142135") +
                   number_node("half", "0.5") + R"(
        mean = ReduceMean<axes = [-1]>(x)
        d = Sub(x, mean)
        square = Pow(d, two)
        variance = ReduceMean<axes = [-1]>(square)
        guarded = Add(variance, eps)
        deviation = Sqrt(guarded)
        n = Div(d, deviation)
        scaled = Mul(n, g)
        shifted = Add(scaled, b)
        m = MatMul(shifted, w)
        halved = Mul(half, m)
        narrow = Div(m, root)
        e = Erf(narrow)
        gate = Add(one, e)
        y = Mul(gate, halved)
      })",
               11),
      2);
  EXPECT_EQ(imported.types(), "LayerNormalization+Mul+Add Rearrange MatMul+Gelu Rearrange");
}

TEST(OnnxGraphs, AFunctionThatIsOnlyNearAnActivationStaysItself) {
  const Imported imported(
      model_of("(float[N,1] x) => (float[N,1] y) {" + number_node("gain", "1.702") +
               "a = Mul(x, gain) s = Sigmoid(a) y = Mul(x, s) }"),
      1);
  EXPECT_THAT(imported.predict({1}), ElementsAre(FloatNear(1 / (1 + std::exp(-1.702F)), 1e-6F)));
}

TEST(OnnxGraphs, AFixedBatchIsChangedWhereSamplesStayApart) {
  const Imported imported(
      model_of(R"((float[3,4] x) => (float[3,4] y) <int64[2] heads = {6,2}, int64[2] rows = {3,4}> {
        split = Reshape(x, heads)
        s = Softmax(split)
        y = Reshape(s, rows)
      })"),
      2);
  EXPECT_EQ(imported.model.network.mixes_samples, 0);
  EXPECT_EQ(imported.model.network.batch, 2);
  EXPECT_FALSE(imported.model.ends_in_softmax);
  const float one = std::log(3.F);
  EXPECT_THAT(imported.predict({0, 0, one, 0, 0, one, 1, 1}),
              Pointwise(FloatNear(1e-6F), {0.5F, 0.5F, 0.75F, 0.25F, 0.25F, 0.75F, 0.5F, 0.5F}));
}

TEST(OnnxGraphs, ATokenThatWasExpandedToTheBatchIsOneToken) {
  const Imported imported(
      model_of(R"((float[2,1,1] x) => (float[2,2,1] y) <float[2,1,1] token = {3.0, 3.0}> {
        y = Concat<axis = 1>(token, x)
      })"),
      3);
  EXPECT_EQ(imported.model.network.batch, 3);
  EXPECT_EQ(imported.model.trained_count(), 1);
  // With two outputs, a step at a rate of one goes to the mean of the truth.
  EXPECT_THAT(initializer_of(imported.stepped({0, 0, 0}, {4, 0, 5, 0, 9, 0}), "token"),
              Pointwise(FloatNear(1e-6F), {6.F, 6.F}));
}

TEST(OnnxGraphs, MixedSamplesRunInPassesWhoseGradientsAddUp) {
  const onnx::ModelProto proto = model_of(R"((float[2,1] x, float[1,1] w) => (float[2,1] y) {
        mean = ReduceMean<axes = [0]>(x)
        d = Sub(x, mean)
        y = MatMul(d, w)
      })");
  const Imported imported(proto, 3);
  EXPECT_EQ(imported.model.network.batch, 2);
  EXPECT_EQ(imported.model.network.subdivisions, 2);
  EXPECT_THAT(imported.notices, ElementsAre(HasSubstr("2 passes of that many, 4 in all")));
  // The differences are 1, -1, 2 and -2, so the loss against zero is 2.5 w^2.
  EXPECT_THAT(initializer_of(imported.stepped({3, 1, 9, 5}, {0, 0, 0, 0}), "w"),
              ElementsAre(FloatNear(-4 * initializer_of(proto, "w")[0], 1e-5F)));
}

TEST(OnnxGraphs, ConstantsThatBecameInitializersAreNotTrained) {
  const Imported imported(
      model_of(R"((float[N,2] x, float[2] mean, float[1] val_1, float[2,1] w, float[1] b)
      => (float[N,1] y) <float[2] mask = {0.0, -10000.0}> {
        centred = Sub(x, mean)
        scaled = Mul(centred, val_1)
        masked = Add(scaled, mask)
        m = MatMul(masked, w)
        y = Add(m, b)
      })"),
      2);
  EXPECT_EQ(imported.model.trained_count(), 3);
  EXPECT_THAT(imported.notices, ElementsAre(HasSubstr("not trained: 'mask', 'mean'")));
}

TEST(OnnxGraphs, AnInfiniteMaskLeavesTheParametersFinite) {
  onnx::ModelProto proto = model_of(R"((float[N,2] x, float[2] mask) => (float[N,2] y) {
        masked = Add(x, mask)
        y = Sigmoid(masked)
      })");
  proto.mutable_graph()->mutable_initializer(0)->set_float_data(0, 0);
  proto.mutable_graph()->mutable_initializer(0)->set_float_data(1, -INFINITY);
  const Imported imported(proto, 1);
  EXPECT_THAT(imported.model.parameters, ElementsAre(0, -FLT_MAX));
  EXPECT_THAT(imported.predict({0, 9}), Pointwise(FloatNear(1e-9F), {0.5F, 0.F}));
}

TEST(OnnxGraphs, MergedStatisticsAreWrittenApartAndForInference) {
  const onnx::ModelProto proto =
      model_of(R"((float[N,1] x, float[1] s, float[1] b, float[1] both) => (float[N,1] y) {
        y, m, v = BatchNormalization<momentum = 0.75, training_mode = 1>(x, s, b, both, both)
      })");
  const onnx::ModelProto after = Imported(proto, 2).stepped({1, 5}, {0, 0});
  const onnx::NodeProto& node = after.graph().node(0);
  const float kept = 0.75F * initializer_of(proto, "both")[0];
  EXPECT_THAT(initializer_of(after, node.input(3)), ElementsAre(FloatNear(kept + 3.F / 4, 1e-6F)));
  EXPECT_THAT(initializer_of(after, node.input(4)), ElementsAre(FloatNear(kept + 8.F / 4, 1e-6F)));
  EXPECT_THAT(node.output(), ElementsAre("y"));
  EXPECT_EQ(node.attribute(1).i(), 0);
}

TEST(OnnxGraphs, DropoutDropsOnlyInTraining) {
  const Imported imported(
      model_of("(float[N,4000] x) => (float[N,4000] y) { y = Dropout<ratio = 0.75>(x) }", 10), 1);
  const Floats ones(4000, 1);
  EXPECT_EQ(imported.predict(ones), ones);
  // A quarter of the values are 4, and the rest 0.
  EXPECT_NEAR(
      HostNetwork(imported.model, HostNetwork::Loss::squared_error).step(ones, Floats(4000), 0), 4,
      0.4);
}

TEST(OnnxGraphs, LayersAreNamedForListsOnTheCommandLine) {
  onnx::ModelProto proto = model_of(R"((float[N,2] x, float[2,2] w) => (float[N,2] y) {
        a = MatMul(x, w)
        b = Softmax(a)
        c = Relu(b)
        d = Relu(c)
        y = Relu(d)
      })");
  auto& nodes = *proto.mutable_graph()->mutable_node();
  proto.mutable_graph()->mutable_initializer(0)->set_name(*nodes[0].mutable_input(1) =
                                                              "onnx::MatMul_5");
  nodes[0].set_name("/blocks/blocks.0/fc/MatMul");
  nodes[1].set_name("a,b\x1b*");
  nodes[2].set_name("7");
  nodes[3].set_name("same");
  nodes[4].set_name("same");
  std::vector<std::string> names;
  const Imported imported(proto, 1);
  std::ranges::transform(imported.model.layers, std::back_inserter(names),
                         &formats::OnnxLayer::name);
  EXPECT_THAT(names, ElementsAre("blocks.0.fc", "a_b__", "layer_7", "same", "same_2"));
  EXPECT_THAT(imported.notices, IsEmpty());
}

}  // namespace
}  // namespace edgevp::test
