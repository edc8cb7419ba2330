// The firmware against Debian's libdarknet, from the same weights and batches.

#include <gmock/gmock.h>

#include <cmath>
#include <sstream>

#include "platform/host/files.h"
#include "tests/support/program.h"
#include "tests/system/training/training_files.h"

namespace edgevp::test {
namespace {

constexpr double kWeightTolerance = 1e-5;

float largest_difference(const std::vector<float>& first, const std::vector<float>& second) {
  float largest = 0;
  for (size_t index = 0; index < first.size(); ++index) {
    const float difference = std::abs(first[index] - second.at(index));
    largest = difference > largest || std::isnan(difference) ? difference : largest;
  }
  return largest;
}

class Darknet : public testing::Test {
 protected:
  std::vector<double> ask_oracle(const Words& arguments) {
    const host::Captured run = host::capture({Words{oracle_} + arguments, folder_.path()});
    EXPECT_EQ(run.status, 0) << run.errors;
    return numbers_in(run.output);
  }

  /// Trains both for ten steps, and returns our final weights.
  std::filesystem::path expect_same_training(const std::string& cfg) {
    const std::vector<double> losses = ask_oracle({"train", cfg, "10", "start", "darknet"});
    const test::Run run =
        simulate_edgevp(folder_, {"train", cfg, "--data", data_, "--weights", "start", "--steps",
                                  "10", "--no-shuffle", "--no-eval"});
    EXPECT_EQ(run.status, 0) << run;
    EXPECT_THAT(run.result.at("loss").get<std::vector<double>>(),
                testing::Pointwise(testing::DoubleNear(2e-5), losses));

    const std::vector<float> expected = parameters_in(folder_ / "darknet");
    const std::vector<float> ours = parameters_in(run.out / "final.weights");
    EXPECT_EQ(ours.size(), expected.size());
    EXPECT_LE(largest_difference(expected, ours), kWeightTolerance);
    EXPECT_GT(largest_difference(expected, parameters_in(folder_ / "start")),
              100 * kWeightTolerance);
    RecordProperty("largest_difference",
                   testing::PrintToString(largest_difference(expected, ours)));
    return run.out / "final.weights";
  }

  void expect_same_predictions(const std::string& cfg, const std::string& weights) {
    const std::vector<double> expected =
        ask_oracle({"predict", cfg, std::to_string(kSubsetTestCount), weights});
    const test::Run run =
        simulate_edgevp(folder_, {"eval", cfg, "--data", data_, "--weights", weights});
    ASSERT_EQ(run.status, 0) << run;
    EXPECT_EQ(predicted_classes(host::read_file(run.out / "predictions.csv")), expected);
    EXPECT_NE(std::ranges::count(expected, expected.at(0)), kSubsetTestCount);
  }

  TempDir folder_;

 private:
  static std::vector<double> predicted_classes(const std::string& csv) {
    std::istringstream lines(csv);
    std::string line;
    std::getline(lines, line);
    const auto column = std::ranges::count(line.substr(0, line.find("predict")), ',');
    std::vector<double> classes;
    while (std::getline(lines, line)) {
      std::ranges::replace(line, ',', ' ');
      classes.push_back(numbers_in(line).at(column));
    }
    return classes;
  }

  std::string oracle_ = built_file("tests/darknet_oracle");
  std::string data_ = write_fashion_subset(folder_);
};

TEST_F(Darknet, LeNet) {
  const std::string cfg = source_file("examples/lenet.cfg");
  expect_same_predictions(cfg, expect_same_training(cfg));
}

TEST_F(Darknet, Perceptron) {
  expect_same_training(source_file("examples/mlp.cfg"));
}

TEST_F(Darknet, BatchNormGroupsBothPoolsAndSubdivisions) {
  const std::string cfg = write_cfg(
      folder_,
      "batch=22 subdivisions=2 learning_rate=0.05 decay=0.005 burn_in=3 power=2 "
      "policy=steps steps=5,8 scales=0.5,3 "
      "[convolutional] filters=4 size=5 stride=2 pad=1 batch_normalize=1 activation=leaky "
      "[maxpool] size=3 stride=2 "
      "[convolutional] filters=14 size=3 groups=2 pad=1 activation=elu learning_rate=0.5 "
      "[maxpool] size=2 stride=2 "
      "[convolutional] filters=12 size=1 activation=tanh "
      "[avgpool] "
      "[connected] output=16 batch_normalize=1 activation=logistic "
      "[connected] output=10 activation=linear "
      "[softmax] temperature=1.5 "
      "[cost] type=sse scale=0.7");
  expect_same_training(cfg);
}

TEST_F(Darknet, ResNetWithShortcutsThatChangeSizeAndChannels) {
  const std::string cfg = write_cfg(
      folder_,
      "batch=8 learning_rate=0.05 "
      "[convolutional] filters=4 size=3 stride=2 pad=1 batch_normalize=1 activation=leaky "
      "[convolutional] filters=4 size=3 pad=1 batch_normalize=1 activation=linear "
      "[shortcut] from=-2 activation=tanh alpha=0.5 beta=2 "
      "[convolutional] filters=8 size=3 stride=2 pad=1 batch_normalize=1 activation=linear "
      "[shortcut] from=-2 activation=elu "
      "[avgpool] [convolutional] filters=10 size=1 activation=linear [softmax]");
  expect_same_predictions(cfg, expect_same_training(cfg));
}

// The block starts with size=3: with size=1, libdarknet would lose the shortcut's gradient.
TEST_F(Darknet, ResNeXtBlockAfterACrop) {
  expect_same_training(write_cfg(
      folder_,
      "batch=6 learning_rate=0.05 [crop] crop_height=28 crop_width=28 "
      "[convolutional] filters=8 size=4 stride=4 activation=tanh "
      "[convolutional] filters=8 size=3 pad=1 batch_normalize=1 activation=elu "
      "[convolutional] filters=8 size=3 groups=4 pad=1 batch_normalize=1 activation=elu "
      "[convolutional] filters=12 size=1 batch_normalize=1 activation=linear "
      "[shortcut] from=-4 activation=tanh [connected] output=10 activation=linear [softmax]"));
}

TEST_F(Darknet, DenseNetWithUpsampling) {
  expect_same_training(write_cfg(
      folder_,
      "batch=5 learning_rate=0.05 "
      "[convolutional] filters=3 size=2 stride=2 activation=tanh "
      "[convolutional] filters=2 size=3 pad=1 batch_normalize=1 activation=elu [route] "
      "layers=-1,-2 "
      "[convolutional] filters=2 size=3 stride=2 pad=1 activation=tanh [upsample] scale=0.5 "
      "[route] layers=-1,2,0 [activation] activation=tanh [maxpool] size=2 stride=2 "
      "[connected] output=10 activation=linear [softmax]"));
}

TEST_F(Darknet, InferenceWithRollingStatisticsAndDropout) {
  const std::string cfg =
      write_cfg(folder_,
                "batch=8 learning_rate=0.01 "
                "[convolutional] filters=3 size=5 stride=3 batch_normalize=1 activation=relu "
                "[dropout] probability=0.1 "
                "[connected] output=10 batch_normalize=1 activation=linear [softmax]");
  ask_oracle({"train", cfg, "300", "start", "darknet"});
  expect_same_predictions(cfg, folder_ / "darknet");
}

struct Variant {
  const char* name;
  const char* net;
  const char* hidden;
  const char* end;
};

class DarknetVariant : public Darknet, public testing::WithParamInterface<Variant> {};

// Each case has activations, a policy and an ending of its own. The first layer's batch
// normalisation spreads the values over all the pieces of its activation.
TEST_P(DarknetVariant, TrainsAlike) {
  const Variant& variant = GetParam();
  expect_same_training(
      write_cfg(folder_, std::string(variant.net) + " learning_rate=0.02 " +
                             "[convolutional] filters=3 size=4 stride=4 batch_normalize=1 " +
                             variant.hidden + " [connected] output=10 " + variant.end));
}

const Variant kVariants[] = {
    {"RelieLoggyStepL1", "batch=7 policy=step step=3 scale=0.5",
     "activation=relie [connected] output=9 activation=loggy", "activation=linear [cost] type=L1"},
    {"SeluRampExpMasked", "batch=16 policy=exp gamma=0.9",
     "activation=selu [connected] output=9 activation=ramp", "activation=tanh [cost] type=masked"},
    {"HardtanLhtanSigmoidSmooth", "batch=5 policy=sigmoid step=1 gamma=0.3",
     "activation=hardtan [connected] output=9 activation=lhtan",
     "activation=logistic [cost] type=smooth"},
    {"PlseStairPolyBatchOfOne", "batch=1 policy=poly power=2 max_batches=15",
     "activation=plse [connected] output=9 activation=stair",
     "activation=linear [softmax] groups=2"},
    {"StopBackwardNoLoss", "batch=8 momentum=0.5 decay=0.1",
     "activation=relu stopbackward=1 [maxpool] size=2 stride=1 padding=0",
     "activation=linear [softmax] noloss=1 [cost] type=sse"},
};

INSTANTIATE_TEST_SUITE_P(, DarknetVariant, testing::ValuesIn(kVariants),
                         [](const auto& variant) { return variant.param.name; });

}  // namespace
}  // namespace edgevp::test
