// `train`, `eval`, `describe` and `unseal` with secure layers.

#include <gmock/gmock.h>

#include <cstring>
#include <unordered_set>

#include "models/common/error.h"
#include "platform/devices/secure/sealed_file.h"
#include "platform/host/files.h"
#include "platform/host/units.h"
#include "platform/jobs/network/network_job.h"
#include "tests/support/program.h"
#include "tests/system/training/training_files.h"

namespace edgevp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Seven layers, with dropout at either side of a boundary and two loss layers.
constexpr const char* kMixedNetwork =
    "batch=8 subdivisions=2 learning_rate=0.05 "
    "[convolutional] filters=3 size=3 stride=2 batch_normalize=1 activation=leaky flipped=1 "
    "[dropout] probability=0.2 "
    "[convolutional] filters=12 size=3 stride=2 activation=logistic learning_rate=2 "
    "[avgpool] "
    "[connected] output=10 batch_normalize=1 activation=linear "
    "[softmax] temperature=1.5 "
    "[cost] type=sse scale=0.5";

struct SecureTraining : testing::Test {
  test::Run simulate(const char* command, const std::string& place, const Words& options) {
    const Words placing = place.empty() ? Words{} : Words{"--place", place + "=secure"};
    return simulate_edgevp(
        folder, Words{command, cfg, "--data", data, "--timing", "off"} + placing + options);
  }

  test::Run train(const std::string& place, const Words& options = {"--steps", "2", "--no-eval"}) {
    test::Run run = simulate("train", place, options);
    EXPECT_EQ(run.status, 0) << run;
    return run;
  }

  /// The contents of final.weights, or of final.sealed once it is unsealed.
  static std::string weights_of(const test::Run& run) {
    EXPECT_NE(exists(run.out / "final.weights"), exists(run.out / "final.sealed"));
    return exists(run.out / "final.sealed")
               ? soc::unseal(soc::read_sealed_file(run.out / "final.sealed", {}), {})
               : host::read_file(run.out / "final.weights");
  }

  static void expect_same_training(const test::Run& run, const test::Run& reference) {
    EXPECT_EQ(run.result["loss"], reference.result["loss"]);
    EXPECT_TRUE(weights_of(run) == weights_of(reference));
  }

  void expect_runs_to_match_the_cpu(const Words& runs, const Words& options) {
    const test::Run reference = train("", options);
    for (const std::string& layers : runs) {
      SCOPED_TRACE(layers);
      expect_same_training(train(layers, options), reference);
    }
  }

  std::string refusal(const char* command, const std::string& place, const Words& options) {
    const test::Run run = simulate(command, place, options);
    EXPECT_EQ(run.status, 2) << run;
    return run.errors;
  }

  TempDir folder;
  std::string data = write_fashion_subset(folder);
  std::string cfg = write_cfg(folder, kMixedNetwork);
};

/// Counts the places in memory or a file that hold two neighbouring weights.
class WeightFinder {
 public:
  void add(std::span<const float> weights) {
    for (std::size_t index = 0; index + 1 < weights.size(); ++index) {
      if (weights[index] != 0 && weights[index + 1] != 0) {
        pairs_.insert(pair_at(&weights[index]));
      }
    }
  }

  int count_in(std::span<const std::byte> bytes, std::size_t stride) const {
    int found = 0;
    for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size(); at += stride) {
      const std::uint64_t pair = pair_at(bytes.data() + at);
      found += pair != 0 && pairs_.contains(pair) ? 1 : 0;
    }
    return found;
  }

 private:
  static std::uint64_t pair_at(const void* place) {
    std::uint64_t pair = 0;
    std::memcpy(&pair, place, sizeof pair);
    return pair;
  }

  std::unordered_set<std::uint64_t> pairs_;
};

}  // namespace

// Each boundary between layers is crossed here; the benchmark `secure-partitions` tries every run.
TEST_F(SecureTraining, RunsOfLeNetEqualTheCpu) {
  cfg = source_file("examples/lenet.cfg");
  expect_runs_to_match_the_cpu({"0-2", "1-3", "2-4", "6"},
                               {"--steps", "2", "--no-eval", "--batch", "4"});
}

TEST_F(SecureTraining, RunsWithBatchNormDropoutAndCostEqualTheCpu) {
  // Dropout after the run, last in it, first in it and before it; the losses apart and together.
  expect_runs_to_match_the_cpu({"0", "0-1", "1-3", "2-5", "6", "0-6"},
                               {"--steps", "2", "--no-eval"});
}

TEST_F(SecureTraining, SealedAndPlainWeightsGiveTheCpusAccuracy) {
  const test::Run reference = train("", {"--steps", "6"});
  const test::Run sealed = train("2-6", {"--steps", "6", "--set", "secure.memory=20MiB"});
  expect_same_training(sealed, reference);
  EXPECT_EQ(sealed.result["secure"]["peak_bytes"], train("2-6").result["secure"]["peak_bytes"]);
  EXPECT_EQ(sealed.result["secure"]["violations"], 0);
  EXPECT_THAT(run_edgevp(folder, {"describe", cfg, "--place", "2-6=secure"}).output,
              HasSubstr(fmt::format("({} bytes) to train",
                                    host::show_count(sealed.result["secure"]["peak_bytes"]))));

  for (const test::Run& run :
       {sealed, simulate("eval", "0-6", {"--weights", sealed.out / "final.sealed"}),
        simulate("eval", "1-4", {"--weights", reference.out / "final.weights"})}) {
    EXPECT_EQ(run.result["test_accuracy"], reference.result["test_accuracy"]) << run;
  }
}

TEST_F(SecureTraining, ASecureRegressionReportsTheCpusRmse) {
  std::string table = "a,b,y\n";
  for (int row = 0; row < 60; ++row) {
    table += fmt::format("{},{},{}\n", row % 7, row % 5, 2.5 * (row % 7) - row % 5);
  }
  data = folder.write("table.csv", table);
  cfg = folder.write("line.cfg",
                     "[net]\ninputs=2\nbatch=5\n[connected]\nactivation=linear\n[cost]\n");
  const test::Run reference = train("", {"--steps", "5"});
  ASSERT_GT(reference.result["test_rmse"], 0);
  EXPECT_EQ(train("0-1", {"--steps", "5"}).result["test_rmse"], reference.result["test_rmse"]);
}

TEST_F(SecureTraining, ResumesBitForBit) {
  const Words whole = {"--steps", "5", "--no-eval"};
  const test::Run unbroken = train("1-4", whole);
  // A finished run has no step left to take, and must still end with its weights.
  for (const test::Run& start : {train("1-4"), unbroken}) {
    const test::Run resumed = train("1-4", whole + Words{"--resume", start.out});
    EXPECT_EQ(resumed.result["loss"], unbroken.result["loss"]);
    EXPECT_TRUE(host::read_file(resumed.out / "final.sealed") ==
                host::read_file(unbroken.out / "final.sealed"));
  }
}

TEST_F(SecureTraining, WorksBesideEveryOtherDevice) {
  cfg = write_cfg(folder,
                  "batch=4 [convolutional] filters=4 size=4 stride=4 activation=relu "
                  "[connected] output=16 activation=relu [connected] output=16 activation=leaky "
                  "[connected] output=10 activation=linear [softmax]");
  const Words others = {"--steps", "2",     "--no-eval", "--place",   "0=fp16",
                        "--place", "2=pim", "--place",   "3=gradient"};
  expect_same_training(train("1", others), train("", others));
}

TEST_F(SecureTraining, FrozenLayersStayAsTheyAreOnEveryDevice) {
  cfg = write_cfg(folder,
                  "batch=4 learning_rate=0.1 decay=0.1 "
                  "[convolutional] filters=2 size=7 stride=7 dont_update=1 batch_normalize=1 "
                  "[connected] output=8 "
                  "[connected] output=8 dont_update=1 batch_normalize=1 "
                  "[connected] output=8 dont_update=1 "
                  "[connected] output=10 dont_update=1 activation=linear [softmax]");
  constexpr std::ptrdiff_t kFirst = 2 * (4 + 49);
  constexpr std::ptrdiff_t kLearning = 8 * (1 + 32);
  const Words two_steps = {"--steps", "2", "--no-eval"};
  const std::vector<float> before =
      parameters_in(train("", {"--steps", "1", "--no-eval"}).out / "final.weights");
  for (const Words& place : {Words{}, Words{"--place", "0-4=fp16"}, Words{"--place", "3-4=pim"}}) {
    std::vector<float> after = parameters_in(train("", two_steps + place).out / "final.weights");
    EXPECT_NE(after, before);
    std::copy_n(before.begin() + kFirst, kLearning, after.begin() + kFirst);
    EXPECT_EQ(after, before);
  }
  expect_runs_to_match_the_cpu({"0", "0-2", "2-5"}, two_steps);
}

TEST_F(SecureTraining, NoSecureWeightIsLeftInNormalMemoryOrTheOutputFolder) {
  const test::Run start = train("");
  const Words options = {"--steps", "2", "--weights", start.out / "final.weights"};
  const test::Run reference = train("", options);
  const jobs::PlacedNetwork placed = jobs::read_network({.cfg = cfg, .places = {"2-6=secure"}});
  const auto secure_part = [&](const test::Run& run) {
    std::vector<float> parameters = parameters_in(run.out / "final.weights");
    parameters.erase(parameters.begin(),
                     parameters.begin() + plan::parameter_offset(placed.network, 2));
    return parameters;
  };
  WeightFinder finder;
  finder.add(secure_part(start));
  finder.add(secure_part(reference));

  const auto count_in_folder = [&](const test::Run& run) {
    int found = 0;
    for (const auto& entry : std::filesystem::directory_iterator(run.out)) {
      const std::string contents = host::read_file(entry);
      found += finder.count_in(std::as_bytes(std::span(contents)), 1);
    }
    return found;
  };
  EXPECT_GT(count_in_folder(reference), 400);
  EXPECT_EQ(count_in_folder(train("2-6", options + Words{"--trace", "devices"})), 0);

  // Only a simulation in this process can be looked into afterwards.
  setenv("EDGEVP_SHARE", built_file("share/edgevp").c_str(), 1);
  const jobs::SimulationOptions inside{.command = {"edgevp", "train"},
                                       .platform = {.settings = {"dram.size=32MiB"}},
                                       .out = folder / "inside"};
  const jobs::Outcome outcome = jobs::simulate(inside, [&](jobs::Simulation& simulation) {
    jobs::NetworkJob job(simulation, placed, true);
    job.job().seed = reference.result["seed"];
    job.job().steps = 2;
    job.set_state(job.read_weights(start.out / "final.weights"));
    formats::Dataset samples = job.read_data({.source = data});
    job.set_data(samples);
    job.finish_layout();
    ASSERT_TRUE(job.run());
    const auto count_in = [&](std::uint64_t base, std::uint64_t bytes) {
      return finder.count_in(std::as_bytes(simulation.board().memory(base, bytes)), sizeof(float));
    };
    EXPECT_EQ(count_in(abi::map::kDram.base, 32 * abi::kMiB), 0);
    EXPECT_GT(count_in(abi::map::kSecureRam.base, 2 * abi::kMiB), 400);
  });
  EXPECT_EQ(outcome.result["status"], "ok");
}

TEST_F(SecureTraining, OnlyTheRightKeyOpensAnUnchangedFile) {
  folder.write("key", std::string(64, 'a') + "\n");
  folder.write("same key", "\xef\xbb\xbf# ours\r\n0x" + std::string(64, 'A') + " \r\n");
  folder.write("other key", std::string(32, '\xff'));
  folder.write("short key", "abcdef\n");
  const test::Run run = train("4-6", {"--steps", "2", "--no-eval", "--set", "secure.key=key"});
  EXPECT_THAT(run.errors, testing::Not(HasSubstr("development key")));
  const std::string sealed = run.out / "final.sealed";

  const auto unseal = [&](const std::string& file, const char* key) {
    return run_edgevp(folder, {"unseal", file, "--key", key, "-o", "plain.weights"});
  };
  EXPECT_THAT(unseal(sealed, "other key").errors, HasSubstr("wrong key"));
  EXPECT_THAT(unseal(sealed, "short key").errors, HasSubstr("6 hexadecimal digits"));
  EXPECT_THAT(unseal(cfg, "key").errors, HasSubstr("not a file of sealed weights"));
  ASSERT_EQ(unseal(sealed, "same key").status, 0);
  EXPECT_TRUE(host::read_file(folder / "plain.weights") == weights_of(train("")));
  EXPECT_THAT(unseal(sealed, "key").errors, HasSubstr("--force"));

  const Words keyed = {"--weights", sealed, "--set", "secure.key=key"};
  EXPECT_THAT(refusal("eval", "4-6", {"--weights", sealed}), HasSubstr("wrong key"));
  EXPECT_THAT(refusal("eval", "", keyed), HasSubstr("--place 4-6=secure"));
  EXPECT_THAT(refusal("eval", "4", keyed), HasSubstr("kept the network's output secret"));
  EXPECT_THAT(refusal("train", "4-6",
                      {"--resume", run.out, "--steps", "3", "--set", "secure.key=other key"}),
              HasSubstr("another key"));
  cfg = source_file("examples/lenet.cfg");
  EXPECT_THAT(refusal("eval", "4-6", keyed), HasSubstr("another network"));
}

TEST_F(SecureTraining, EveryChangeToASealedFileIsNoticed) {
  const std::string contents = host::read_file(train("4").out / "final.sealed");
  for (std::size_t at = 0; at < contents.size(); at += at < 80 ? 1 : 23) {
    std::string changed = contents;
    changed[at] ^= 0x10;
    EXPECT_THROW(soc::read_sealed_file(folder.write("changed", changed), {}), InputError) << at;
    EXPECT_THROW(soc::read_sealed_file(folder.write("cut", contents.substr(0, at)), {}),
                 InputError);
  }
  EXPECT_THROW(soc::read_sealed_file(folder.write("long", contents + '\0'), {}), InputError);
}

TEST_F(SecureTraining, WhatARefusalSaysWouldFitDoesFit) {
  cfg = source_file("examples/lenet.cfg");
  const Words small = {"--steps", "1", "--no-eval", "--set", "secure.memory=1MiB"};
  const std::string message = refusal("train", "0-6", small);
  EXPECT_THAT(message, AllOf(HasSubstr("secure.memory is 1MiB"), HasSubstr("momentum"),
                             HasSubstr("convolutional"), HasSubstr("softmax")));
  const auto word_after = [&](std::string_view phrase, char end) {
    const std::size_t start = message.find(phrase) + phrase.size();
    return message.substr(start, message.find(end, start) - start);
  };
  train(word_after("fits is --place ", '='), small);
  train("0-6", small + Words{"--set", "secure.memory=" + word_after("--set secure.memory=", '.')});
  const int batch = std::stoi(word_after("batch that fits is ", '.'));
  train("0-6", small + Words{"--batch", std::to_string(batch)});
  refusal("train", "0-6", small + Words{"--batch", std::to_string(batch + 1)});
}

}  // namespace edgevp::test
