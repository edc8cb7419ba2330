// ONNX models with a secure part.

#include <gmock/gmock.h>

#include "platform/host/files.h"
#include "platform/host/units.h"
#include "tests/support/program.h"
#include "tests/system/training/training_files.h"

namespace edgevp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

struct SecureModels : testing::Test {
  test::Run simulate(const char* command, const std::string& layers, const Words& options) {
    const Words placing = layers.empty() ? Words{} : Words{"--place", layers + "=secure"};
    test::Run run = simulate_edgevp(
        folder, Words{command, model, "--data", data, "--timing", "off", "--batch", "4"} + placing +
                    options);
    EXPECT_EQ(run.status, 0) << run;
    return run;
  }

  test::Run train(const std::string& layers, const char* steps, const Words& options = {}) {
    return simulate("train", layers, Words{"--steps", steps, "--no-eval"} + recipe + options);
  }

  void expect_same_training(const test::Run& run, const test::Run& core) {
    EXPECT_EQ(run.result["loss"], core.result["loss"]);
    EXPECT_FALSE(exists(run.out / "final.onnx"));
    ASSERT_EQ(run_edgevp(folder, {"unseal", run.out / "final.sealed", "--model", model}).status, 0);
    EXPECT_TRUE(host::read_file(run.out / "final.onnx") ==
                host::read_file(core.out / "final.onnx"));
  }

  TempDir folder;
  std::string data = write_fashion_subset(folder);
  std::string model = source_file("examples/resnet8.onnx");
  Words recipe;
};

}  // namespace

TEST_F(SecureModels, AResNetWithSkipsAcrossTheEdgeResumesToTheCpusBits) {
  // The block's second convolution, 5, stays outside, so the part has two runs.
  const std::string part = "3-4,6-7";
  const test::Run resumed = train(part, "3", {"--resume", train(part, "2").out});
  expect_same_training(resumed, train("", "3"));

  const auto crossing = [](int layer, const char* values, const char* delta, int floats) {
    return Json{{"layer", layer}, {"values", values}, {"delta", delta}, {"bytes", 4 * 4 * floats}};
  };
  constexpr int kWide = 16 * 28 * 28;
  EXPECT_EQ(resumed.result["secure"]["crossings"],
            Json({crossing(0, "in", "out", kWide), crossing(2, "in", "out", kWide),
                  crossing(4, "out", "in", kWide / 2), crossing(5, "in", "out", kWide / 2),
                  crossing(7, "out", "in", kWide / 2)}));
  EXPECT_THAT(host::read_file(resumed.out / "report.html"), HasSubstr("Tensors that cross"));
  EXPECT_THAT(
      run_edgevp(folder, {"describe", model, "--batch", "4", "--place", part + "=secure"}).output,
      AllOf(HasSubstr("output of layer 5"),
            HasSubstr(fmt::format("({} bytes) to train",
                                  host::show_count(resumed.result["secure"]["peak_bytes"])))));
}

TEST_F(SecureModels, ATransformersSealedHeadGivesTheCpusAccuracyAndNoOutputs) {
  model = source_file("examples/vit.onnx");
  recipe = {"--optimizer", "adamw", "--freeze", "0-4,15"};
  const std::string part = "13-28";
  const test::Run core = train("", "2");
  const test::Run secure = train(part, "2");
  const test::Run sealed = simulate("eval", part, {"--weights", secure.out / "final.sealed"});
  EXPECT_FALSE(exists(sealed.out / "outputs.npy"));

  const test::Run nameless =
      run_edgevp(folder, {"unseal", secure.out / "final.sealed", "-o", "trained.onnx"});
  EXPECT_THAT(nameless.errors, HasSubstr("--model"));
  const test::Run other = run_edgevp(folder, {"unseal", secure.out / "final.sealed", "--model",
                                              source_file("examples/resnet8.onnx")});
  EXPECT_THAT(other.errors, HasSubstr("another network"));
  expect_same_training(secure, core);

  model = core.out / "final.onnx";
  EXPECT_EQ(sealed.result["test_accuracy"], simulate("eval", "", {}).result["test_accuracy"]);
}

TEST_F(SecureModels, APartInTwoPiecesIsRefusedByName) {
  const test::Run run = run_edgevp(folder, {"describe", model, "--place", "5-6=secure"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.errors, AllOf(HasSubstr("2.skip"), HasSubstr("one connected part")));
}

}  // namespace edgevp::test
