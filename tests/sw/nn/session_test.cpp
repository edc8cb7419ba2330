#include <gmock/gmock.h>

#include <cmath>

#include "sw/nn/runtime/registry.h"
#include "sw/nn/runtime/schedule.h"
#include "sw/plan/parameters.h"
#include "tests/sw/nn/host_job.h"
#include "tests/sw/nn/networks.h"

namespace edgevp::nn {
namespace {

using namespace test;
using abi::job::Predictions;
using abi::job::Start;
using testing::ElementsAre;
using testing::HasSubstr;

plan::Network every_kind_of_layer() {
  plan::Network network =
      network_of({2, 7, 6}, 5,
                 {normalized(conv(4, 3, 1, 1)), maxpool(2, 2, 1), dropout(0.2F), conv(6, 2),
                  avgpool(), normalized(connected(7, Activation::logistic)), dropout(0.1F),
                  connected(3), softmax(), cost(plan::CostKind::sse)});
  network.subdivisions = 2;
  network.schedule = {.policy = plan::Policy::random, .learning_rate = 0.1F, .power = 1};
  return network;
}

/// A device that takes any layer, and gives up on the first.
class BrokenLayer final : public Layer {
 public:
  BrokenLayer(const LayerSetup& setup, const DeviceContext& device)
      : Layer(setup), device_(device) {}

  void forward(const Pass& /*pass*/) override {
    device_.fail(Status::device_error, index(), "it is unplugged");
  }
  void backward(const Pass& /*pass*/) override {}

 private:
  const DeviceContext& device_;
};

const BackendRegistration kBroken("broken", plan::kTakesAll, backend_of_layers<BrokenLayer>);

TEST(Session, GradientsEqualFiniteDifferencesOfTheLoss) {
  plan::Network network =
      network_of({2, 6, 5}, 6,
                 {conv(3, 3, 2, 1), dropout(0.3F), conv(4, 2), avgpool(),
                  connected(5, Activation::logistic), dropout(0.3F), connected(3), softmax()});
  network.schedule = {.learning_rate = 0, .momentum = 1, .decay = 0};
  HostJob exact(network, 6);
  ASSERT_EQ(exact.run(), Status::ok);
  const auto loss_with = [&](size_t index, float change) {
    HostJob moved(network, 6);
    moved.job.start = Start::given_weights;
    moved.parameters = exact.parameters;
    moved.parameters[index] += change;
    moved.run();
    return moved.figures["loss"].at(0);
  };
  for (size_t index = 0; index < plan::parameter_count(network); index += 5) {
    const double slope = (loss_with(index, 0.01F) - loss_with(index, -0.01F)) / 0.02;
    EXPECT_NEAR(-exact.momentum[index] / 6, slope, 5e-5) << "parameter " << index;
  }
}

TEST(Session, NamesTheDeviceWhoseBackEndFails) {
  HostJob host(every_kind_of_layer(), 4);
  host.job.devices[9] = {abi::job::to_name("mine2"), abi::job::to_name("broken")};
  host.job.placement[1] = plan::Device{9};
  EXPECT_EQ(host.run(), Status::device_error);
  EXPECT_STREQ(host.job.outcome.message.data(), "layer 1 on mine2: it is unplugged");
}

TEST(Session, AFrozenLayerKeepsItsParametersAndPassesTheGradientOn) {
  plan::Network network = network_of(
      {5, 1, 1}, 6, {connected(4), connected(4, Activation::logistic), connected(3), softmax()});
  network.layers[1].batch_normalize = true;
  network.layers[1].frozen = plan::kAllFrozen;
  network.schedule = {.learning_rate = 0, .momentum = 1, .decay = 0};
  const size_t first = plan::parameter_layout(network.layers[0]).count;
  const size_t end = first + plan::parameter_layout(network.layers[1]).count;
  std::vector<float> start(plan::parameter_count(network) + 8);
  std::ranges::generate(start,
                        [i = 0]() mutable { return 0.2F + 0.1F * static_cast<float>(++i % 7); });
  const auto run_with = [&](HostJob& host, size_t index, float change) {
    host.job.start = Start::given_weights;
    host.parameters = start;
    host.parameters[index] += change;
    EXPECT_EQ(host.run(), Status::ok);
    return host.figures["loss"].at(0);
  };
  HostJob exact(network, 6);
  run_with(exact, 0, 0);
  for (size_t index = 0; index < first; ++index) {
    HostJob up(network, 6);
    HostJob down(network, 6);
    const double slope = (run_with(up, index, 0.01F) - run_with(down, index, -0.01F)) / 0.02;
    EXPECT_NEAR(-exact.momentum[index] / 6, slope, 2e-5) << "parameter " << index;
  }

  network.schedule = {.learning_rate = 0.5F, .decay = 0.1F};
  HostJob trained(network, 6);
  run_with(trained, 0, 0);
  EXPECT_NE(trained.parameters[first - 1], start[first - 1]);
  EXPECT_TRUE(std::equal(&start[first], &start[end], &trained.parameters[first]));
}

TEST(Session, ResumesFromACheckpointBitForBit) {
  HostJob unbroken(every_kind_of_layer(), 23);
  unbroken.job.steps = 7;
  unbroken.job.checkpoint_interval = 3;
  ASSERT_EQ(unbroken.run(), Status::ok);
  EXPECT_THAT(unbroken.figures["checkpoint"], ElementsAre(3, 6));

  HostJob stopped(every_kind_of_layer(), 23);
  stopped.job.steps = 7;
  stopped.requests = [&] { return Host::Request{.stop = stopped.job.progress.steps == 4}; };
  ASSERT_EQ(stopped.run(), Status::interrupted);
  EXPECT_THAT(stopped.figures["checkpoint"], ElementsAre(4));

  HostJob resumed(every_kind_of_layer(), 23);
  resumed.job.steps = 7;
  resumed.job.start = Start::resume;
  resumed.job.progress = stopped.job.progress;
  resumed.parameters = stopped.parameters;
  resumed.momentum = stopped.momentum;
  ASSERT_EQ(resumed.run(), Status::ok);
  EXPECT_EQ(resumed.parameters, unbroken.parameters);
  EXPECT_EQ(resumed.figures["loss"].back(), unbroken.figures["loss"].back());
}

/// A network whose output is its input, over a last partial batch.
HostJob identity_job() {
  HostJob host(network_of({3, 1, 1}, 4, {cost(plan::CostKind::sse)}), 10);
  host.job.steps = 0;
  return host;
}

TEST(Session, ScoresEachTestSampleOnce) {
  HostJob host = identity_job();
  host.labels[0] = abi::job::kNoLabel;
  host.test_on_training_set(Predictions::classes);
  ASSERT_EQ(host.run(), Status::ok);
  int correct = 0;
  for (size_t sample = 0; sample < 10; ++sample) {
    const float* values = &host.inputs[3 * sample];
    const uint32_t best = std::max_element(values, values + 3) - values;
    EXPECT_EQ(std::bit_cast<uint32_t>(host.predictions[sample]), best);
    correct += best == host.labels[sample] ? 1 : 0;
  }
  EXPECT_THAT(host.figures["test_accuracy"], ElementsAre(correct / 10.0));
}

TEST(Session, ReportsTheRmseInTheTargetsUnits) {
  HostJob host = identity_job();
  std::vector<float> scales = {1, 10, 100};
  host.use_targets();
  host.job.target_scales = region_of(scales);
  host.test_on_training_set(Predictions::outputs);
  ASSERT_EQ(host.run(), Status::ok);
  double squares = 0;
  for (size_t at = 0; at < 30; ++at) {
    EXPECT_EQ(host.predictions[at], host.inputs[at]);
    squares += std::pow((host.inputs[at] - host.targets[at]) * scales[at % 3], 2);
  }
  EXPECT_NEAR(host.figures["test_rmse"].at(0), std::sqrt(squares / 30), 1e-4);
}

TEST(Session, MarksEachLayerThatHasWorkInEachPhase) {
  HostJob host(network_of({1, 4, 4}, 2, {maxpool(2, 2, 0), connected(2), softmax()}), 2);
  ASSERT_EQ(host.run(), Status::ok);
  std::string marks;
  for (const abi::monitor::Mark& mark : host.marks) {
    marks +=
        mark.layer < 0 ? "" : abi::monitor::name(mark.phase) + std::to_string(mark.layer) + " ";
  }
  EXPECT_EQ(marks, "forward0 forward1 forward2 backward2 backward1 update1 ");
}

TEST(Session, DrawsOnlyTheLayersThatAreNotLoaded) {
  plan::Network network = network_of({2, 1, 1}, 2, {connected(2), connected(2), softmax()});
  network.schedule.learning_rate = 0;
  network.layers[1].dont_load = true;
  HostJob host(network, 2);
  host.job.start = Start::given_weights;
  std::ranges::fill(host.parameters, 5);
  ASSERT_EQ(host.run(), Status::ok);
  EXPECT_THAT(std::span(host.parameters).first(6), testing::Each(5));
  EXPECT_THAT(std::span(host.parameters).subspan(6, 6), testing::Each(testing::Le(1)));
}

TEST(Session, EndsWhenTheLossIsNoLongerFinite) {
  plan::Network network = network_of({4, 1, 1}, 4, {connected(2), cost(plan::CostKind::sse)});
  network.schedule.learning_rate = 1e6;
  HostJob host(network, 8);
  host.job.steps = 100;
  EXPECT_EQ(host.run(), Status::diverged);
  EXPECT_THAT(host.job.outcome.message.data(), HasSubstr("NaN"));
  EXPECT_LT(host.job.progress.steps, 10);
}

TEST(Session, RefusesAJobThatItCannotRun) {
  const auto message = [](const std::function<void(abi::job::Job&)>& spoil) {
    HostJob host(every_kind_of_layer(), 4);
    spoil(host.job);
    EXPECT_EQ(host.run(), Status::refused);
    return std::string(host.job.outcome.message.data());
  };
  EXPECT_THAT(message([](auto& job) { job.magic = 0; }), HasSubstr("no job"));
  EXPECT_THAT(message([](auto& job) { job.version = 99; }), HasSubstr("version 99"));
  EXPECT_THAT(message([](auto& job) { job.train.count = 5; }), HasSubstr("region for inputs"));
  EXPECT_THAT(message([](auto& job) { job.train.count = 0; }), HasSubstr("no samples"));
  EXPECT_THAT(message([](auto& job) { job.placement[1] = plan::Device{200}; }),
              HasSubstr("unknown device"));
  EXPECT_THAT(message([](auto& job) { job.placement[7] = plan::Device::pim; }),
              HasSubstr("no back end for pim"));
}

// The other policies are compared with libdarknet in the system tests.
TEST(Schedule, IsDefinedWhereDarknetsIsNot) {
  using enum plan::Policy;
  EXPECT_EQ(learning_rate({.policy = poly, .power = 0.5, .max_batches = 4}, 5, 0), 0);
  EXPECT_FLOAT_EQ(learning_rate({.policy = sigmoid, .learning_rate = 1, .step = 5}, 3, 0),
                  1 / (1 + std::exp(-2.F)));
  double total = 0;
  for (uint64_t step = 1; step <= 2000; ++step) {
    total += learning_rate({.policy = random, .learning_rate = 1, .power = 2}, step, 1);
  }
  EXPECT_NEAR(total / 2000, 1.0 / 3, 0.02);
}

}  // namespace
}  // namespace edgevp::nn
