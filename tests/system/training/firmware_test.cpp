// The same job on edgevp, on QEMU and in the host's build of the runtime.

#include <gmock/gmock.h>

#include <regex>

#include "platform/formats/darknet/cfg.h"
#include "tests/support/program.h"
#include "tests/sw/nn/host_job.h"
#include "tests/system/training/training_files.h"

namespace edgevp::test {
namespace {

class TrainingFirmware : public testing::Test {
 protected:
  test::Run train(const Words& options) {
    test::Run run = simulate_edgevp(folder_, Words{"train", cfg_, "--data", data_} + options);
    EXPECT_EQ(run.status, 0) << run;
    return run;
  }

  TempDir folder_;
  std::string data_ = write_fashion_subset(folder_);
  std::string cfg_ =
      write_cfg(folder_,
                "batch=38 subdivisions=2 learning_rate=0.02 "
                "[convolutional] filters=6 size=3 stride=2 pad=1 batch_normalize=1 activation=selu "
                "[maxpool] size=2 stride=2 [dropout] probability=0.2 "
                "[convolutional] filters=7 size=3 activation=tanh "
                "[connected] output=10 activation=linear [softmax] [cost] type=sse");
};

TEST_F(TrainingFirmware, PrintsTheSameFiguresOnQemu) {
  const test::Run run = train({"--steps", "12", "--export", "image"});
  const host::Captured qemu = host::capture({{folder_ / "image/qemu.sh"}});
  ASSERT_EQ(qemu.status, 0) << qemu.errors;
  std::vector<double> expected = run.result.at("loss");
  expected.push_back(run.result.at("test_accuracy"));
  const std::string figures =
      std::regex_replace(qemu.output + qemu.errors, std::regex("loss|test_accuracy"), "");
  EXPECT_THAT(numbers_in(figures), testing::Pointwise(testing::FloatEq(), expected));
  EXPECT_LT(expected[11], 0.8 * expected[0]);
}

TEST_F(TrainingFirmware, GivesTheBitsOfThePortableKernels) {
  const std::filesystem::path start = train({"--steps", "1", "--no-eval"}).out / "final.weights";
  const test::Run run = train({"--steps", "10", "--seed", "5", "--no-eval", "--weights", start});

  formats::Notices notices;
  formats::Split data = fashion_subset().train;
  data.pixels.resize(data.pixels.size() + 16);
  nn::HostJob host(formats::read_cfg(cfg_, notices).network, 1);
  host.job.seed = 5;
  host.job.steps = 10;
  host.job.start = abi::job::Start::given_weights;
  host.job.train = {.count = data.count,
                    .inputs = nn::region_of(data.pixels),
                    .truth = nn::region_of(data.labels)};
  std::ranges::copy(parameters_in(start), host.parameters.begin());
  ASSERT_EQ(host.run(), nn::Status::ok);

  const std::vector<float> weights = parameters_in(run.out / "final.weights");
  host.parameters.resize(weights.size());
  EXPECT_EQ(weights, host.parameters);
}

TEST_F(TrainingFirmware, EndsWithStatus3WhenTheLossDiverges) {
  cfg_ = write_cfg(folder_,
                   "batch=8 learning_rate=1000 [connected] output=10 activation=linear [cost]");
  const test::Run run =
      simulate_edgevp(folder_, {"train", cfg_, "--data", data_, "--steps", "100"});
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(run.result.at("status"), "diverged");
  EXPECT_THAT(run.errors, testing::HasSubstr("NaN"));
}

TEST_F(TrainingFirmware, WritesNoWeightsThatTheLastUpdateRuined) {
  cfg_ = write_cfg(folder_,
                   "batch=8 learning_rate=1e38 "
                   "[connected] output=10 activation=linear [cost] scale=1000");
  const test::Run run = simulate_edgevp(folder_, {"train", cfg_, "--data", data_, "--steps", "1"});
  EXPECT_EQ(run.result.at("status"), "diverged");
  EXPECT_FALSE(exists(run.out / "final.weights"));
}

TEST_F(TrainingFirmware, TakesAsLongForASampleWhenTheLastBatchIsPartial) {
  const auto sample_seconds = [&](const char* samples) {
    return train({"--steps", "1", "--timing", "off", "--test-samples", samples})
        .result.at("sample_seconds")
        .get<double>();
  };
  const double whole = sample_seconds("38");
  EXPECT_NEAR(sample_seconds("20"), whole, 0.02 * whole);
}

}  // namespace
}  // namespace edgevp::test
