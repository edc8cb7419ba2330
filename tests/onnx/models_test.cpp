// Whole models, as their exporters wrote them.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "platform/formats/input_file.h"
#include "tests/onnx/host_network.h"
#include "tests/support/files.h"

namespace edgevp::test {
namespace {

using formats::Notices;
using formats::OnnxModel;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;

constexpr auto kCrossEntropy = HostNetwork::Loss::cross_entropy;

std::vector<std::string> types_of(const OnnxModel& model, size_t first, size_t end) {
  std::vector<std::string> types;
  for (size_t index = first; index < end; ++index) {
    types.push_back(model.layers.at(index).type);
  }
  return types;
}

TEST(OnnxModels, AttentionIsFusedAndMovesNothing) {
  Notices notices;
  const OnnxModel model(source_file("examples/vit.onnx"), 32, notices);
  EXPECT_THAT(types_of(model, 3, 14),
              ElementsAre("LayerNormalization", "MatMul+Add", "MatMul", "Softmax", "MatMul", "Gemm",
                          "Add", "LayerNormalization", "MatMul+Add+Gelu", "MatMul+Add", "Add"));
  EXPECT_EQ(model.layers[4].name, "blocks.0.self_attn.in_proj");
  EXPECT_EQ(model.network.mixes_samples, 0);
  EXPECT_EQ(model.trained_count(), 71946);
  EXPECT_THAT(notices, IsEmpty());
}

TEST(OnnxModels, AResidualBlockIsThreeLayers) {
  Notices notices;
  const OnnxModel model(source_file("examples/resnet8.onnx"), 32, notices);
  EXPECT_THAT(types_of(model, 1, 4),
              ElementsAre("Conv+BatchNormalization+Relu", "Conv+BatchNormalization", "Add+Relu"));
  EXPECT_THAT(model.layers[1].parameter_names,
              ElementsAre("1.a.0.weight", "1.a.1.weight", "1.a.1.bias"));
  EXPECT_EQ(model.trained_count(), 77658);
  EXPECT_THAT(notices, IsEmpty());
}

TEST(OnnxSharedModels, TheCompactTransformerGivesItsRecordedOutput) {
  const auto path = shared_file("data/onnx/deeploy-cct.onnx");
  if (!path) {
    GTEST_SKIP() << "needs shared/";
  }
  // The archive is not compressed, and each array has a header of 128 bytes.
  const std::string archive =
      formats::read_whole_file(*shared_file("data/onnx/deeploy-cct.npz"), 1 << 20);
  const auto array_at = [&](size_t header, size_t count) {
    Floats values(count);
    std::memcpy(values.data(), archive.data() + header + 128, count * sizeof(float));
    return values;
  };
  Notices notices;
  const OnnxModel model(*path, 1, notices);
  EXPECT_THAT(
      HostNetwork(model, kCrossEntropy).predict(array_at(archive.find("\x93NUMPY"), 3 * 32 * 32)),
      Pointwise(FloatNear(1e-5F), array_at(archive.rfind("\x93NUMPY"), 10)));
}

TEST(OnnxSharedModels, APlainExportGetsItsNotices) {
  if (!shared_file("data/onnx")) {
    GTEST_SKIP() << "needs shared/";
  }
  Notices notices;
  const OnnxModel folded(*shared_file("data/onnx/resnet8-default.onnx"), 32, notices);
  const OnnxModel merged(*shared_file("data/onnx/vit-default.onnx"), 32, notices);
  EXPECT_THAT(notices, ElementsAre(HasSubstr("batch normalisation was folded into 7 layers"),
                                   HasSubstr("'blocks.0.norm1.weight'")));
  EXPECT_THAT(notices, testing::Each(HasSubstr("optimize=False")));
}

class OnnxSharedModel : public testing::TestWithParam<const char*> {};

TEST_P(OnnxSharedModel, LearnsABatchAndIsReadBack) {
  const auto path = shared_file(std::string("data/onnx/") + GetParam() + ".onnx");
  if (!path) {
    GTEST_SKIP() << "needs shared/";
  }
  Notices notices;
  const OnnxModel model(*path, 2, notices);
  ASSERT_EQ(model.network.batch, 2);
  std::mt19937 random(1);
  Floats samples(model.network.floats(plan::kNetworkInput));
  std::ranges::generate(samples, [&] { return static_cast<float>(random() % 256) / 255; });
  Floats truth(2 * model.network.outputs());
  for (size_t sample = 0; sample < 2; ++sample) {
    truth[sample * model.network.outputs() + sample] = 1;
  }
  HostNetwork network(model, kCrossEntropy);
  const float before = network.step(samples, truth, 1e-4F);
  EXPECT_LT(network.step(samples, truth, 1e-4F), before);

  const TempDir folder;
  const OnnxModel again(folder.write("final.onnx", model.encode(network.parameters())), 2, notices);
  EXPECT_TRUE(std::ranges::equal(again.parameters, network.parameters()));
}

INSTANTIATE_TEST_SUITE_P(All, OnnxSharedModel,
                         testing::Values("autoencoder", "deeploy-cct", "dscnn", "mobilenet",
                                         "resnet8", "resnet8-default", "vit", "vit-default",
                                         "zoo-mnist-8"));

}  // namespace
}  // namespace edgevp::test
