#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "platform/host/files.h"
#include "tests/support/program.h"

namespace edgevp::test {
namespace {

using namespace std::chrono_literals;

/// Everything that carries state from step to step: momentum, batch norm, dropout, a schedule.
constexpr const char* kStatefulNetwork = R"([net]
batch=16
subdivisions=2
inputs=6
learning_rate=0.05
policy=poly
power=1
max_batches=1500
[connected]
output=24
activation=leaky
[connected]
output=16
batch_normalize=1
activation=relu
[dropout]
probability=0.1
[connected]
output=2
activation=linear
[softmax]
)";

std::string two_class_table() {
  std::mt19937 random(1);
  std::string table = "a,b,c,d,e,f,class\n";
  for (int row = 0; row < 250; ++row) {
    unsigned sum = 0;
    for (int column = 0; column < 6; ++column) {
      const unsigned value = random() % 100;
      sum += value;
      table += std::to_string(value) + ',';
    }
    table += sum > 300 ? "high\n" : "low\n";
  }
  return table;
}

struct Resume : testing::Test {
  Words train(const Words& options) const {
    return Words{"train", cfg, "--data", table, "--target", "class", "--timing", "off"} + options;
  }

  host::Command in_background(const Words& options) const {
    return {.arguments = Words{program()} + train(options),
            .folder = folder.path(),
            .input = "/dev/null",
            .output = "/dev/null",
            .errors = "/dev/null"};
  }

  /// Returns once the checkpoint has been written anew, or the run has ended.
  void await_checkpoint(host::Process& run, const std::string& out) const {
    const auto size = [&] {
      std::error_code absent;
      return file_size(folder / out / "checkpoint", absent);
    };
    for (const auto before = size(); size() == before && !run.poll();) {
      std::this_thread::sleep_for(200us);
    }
  }

  std::string file(const std::string& name) const { return host::read_file(folder / name); }
  Json result(const std::string& out) const {
    return host::read_json(folder / out / "result.json");
  }

  /// Kills a run time and again, and expects the end of an unbroken one.
  void expect_same_after_kills(const Words& options, const std::string& weights) const {
    const test::Run unbroken = run_edgevp(folder, train(options + Words{"--out", "whole"}));
    ASSERT_EQ(unbroken.status, 0) << unbroken;

    std::mt19937 random(1);
    Words next = options + Words{"--out", "broken"};
    for (int kill = 0; kill < 4; ++kill) {
      host::Process run(in_background(next + Words{"--checkpoint-every", "7"}));
      await_checkpoint(run, "broken");
      std::this_thread::sleep_for(random() % 8000 * 1us);
      run.signal(SIGKILL);
      next = {"--resume", "broken"};
    }
    const test::Run last = run_edgevp(folder, train(next));
    ASSERT_EQ(last.status, 0) << last;
    EXPECT_EQ(result("broken")["loss"], result("whole")["loss"]);
    EXPECT_EQ(file("broken/" + weights), file("whole/" + weights));
  }

  TempDir folder;
  std::string cfg = folder.write("net.cfg", kStatefulNetwork);
  std::string table = folder.write("table.csv", two_class_table());
};

}  // namespace

TEST_F(Resume, AKilledRunEndsLikeAnUnbrokenOne) {
  expect_same_after_kills({"--seed", "5", "--steps", "300"}, "final.weights");
}

TEST_F(Resume, SoDoesOneWithSealedStateAndALossScale) {
  expect_same_after_kills({"--place", "0=fp16", "--place", "1-4=secure", "--steps", "150"},
                          "final.sealed");
}

TEST_F(Resume, CtrlCSavesTheStepItReached) {
  host::Process run(in_background({"--out", "stopped", "--steps", "1000000"}));
  await_checkpoint(run, "stopped");
  run.signal(SIGINT);
  ASSERT_EQ(run.wait().status, 130);
  const Json stopped = result("stopped");
  EXPECT_EQ(stopped["status"], "interrupted");
  EXPECT_GT(stopped["steps"], 0);
  EXPECT_EQ(stopped["checkpoint_steps"], stopped["steps"]);

  const std::string steps = std::to_string(stopped["steps"].get<int>() + 20);
  ASSERT_EQ(run_edgevp(folder, train({"--resume", "stopped", "--steps", steps})).status, 0);
  ASSERT_EQ(run_edgevp(folder, train({"--out", "whole", "--steps", steps})).status, 0);
  EXPECT_EQ(file("stopped/final.weights"), file("whole/final.weights"));
}

TEST_F(Resume, RefusesAnotherRunOrADamagedCheckpointAndKeepsTheFolder) {
  ASSERT_EQ(run_edgevp(folder, train({"--out", "first", "--steps", "5"})).status, 0);
  const std::string weights = file("first/final.weights");
  const auto expect_refusal = [&](const Words& options, const char* cause) {
    const test::Run run = run_edgevp(folder, train(Words{"--resume", "first"} + options));
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.errors, testing::HasSubstr(cause));
  };
  expect_refusal({"--seed", "2"}, "had --seed 1");
  expect_refusal({"--batch", "8"}, "had a batch of 16");
  expect_refusal({"--held-out", "0.5"}, "other data");
  expect_refusal({"--steps", "3"}, "5 steps already");
  expect_refusal({"--trace-target", "ram"}, "no target 'ram'");

  std::string damaged = file("first/checkpoint");
  damaged[damaged.size() / 2] ^= 1;
  folder.write("first/checkpoint", damaged);
  expect_refusal({}, "is damaged");
  EXPECT_EQ(file("first/final.weights"), weights);
  EXPECT_EQ(result("first")["status"], "ok");
}

TEST_F(Resume, RefusesAnyChangeToTheNetworkOrToASample) {
  ASSERT_EQ(run_edgevp(folder, train({"--out", "run", "--steps", "2"})).status, 0);
  const auto resume_with = [&](const std::string& input, const std::string& old_text,
                               const std::string& new_text) {
    const std::string original = file(input);
    folder.write(
        input, std::string(original).replace(original.rfind(old_text), old_text.size(), new_text));
    const test::Run run = run_edgevp(folder, train({"--resume", "run", "--steps", "3"}));
    folder.write(input, original);
    return std::to_string(run.status) + ' ' + run.errors;
  };
  using testing::MatchesRegex;
  for (const auto& [old_text, new_text] : {std::pair{"probability=0.1", "probability=0.9"},
                                           {"[softmax]", "[softmax]\ntemperature=2"},
                                           {"output=24", "output=24\nlearning_rate=0.5"},
                                           {"output=16", "output=16\nstopbackward=1"}}) {
    EXPECT_THAT(resume_with(cfg, old_text, new_text), MatchesRegex("2 .*another network.*"));
  }
  // The last rows are far from the first batch, and some are held out.
  const std::string rows = file(table);
  for (std::size_t end = rows.size(), count = 0; count < 6; ++count) {
    const std::size_t start = rows.rfind('\n', end - 2) + 1;
    const std::string row = rows.substr(start, std::exchange(end, start) - start);
    const std::string relabelled =
        row.substr(0, row.rfind(',')) + (row.ends_with("low\n") ? ",high\n" : ",low\n");
    EXPECT_THAT(resume_with(table, row, relabelled), MatchesRegex("2 .*other data.*"));
  }
  EXPECT_THAT(resume_with(cfg, "learning_rate=0.05", "# Slower.\nlearning_rate=0.01"),
              MatchesRegex("0 .*the schedule differs.*"));
}

TEST_F(Resume, ARunThatLoadedFewSamplesGoesOnToMore) {
  ASSERT_EQ(run_edgevp(folder, train({"--out", "run", "--steps", "2", "--no-shuffle", "--no-eval"}))
                .status,
            0);
  ASSERT_EQ(run_edgevp(folder, train({"--resume", "run", "--steps", "20"})).status, 0);
  ASSERT_EQ(run_edgevp(folder, train({"--out", "whole", "--steps", "20", "--no-shuffle"})).status,
            0);
  EXPECT_EQ(file("run/final.weights"), file("whole/final.weights"));
}

TEST_F(Resume, KeepsItsHardwareFromAnyFolderUnlessAnotherIsNamed) {
  folder.write("board.toml", "[cpu]\nclock = '700MHz'\n");
  folder.write("key", std::string(64, 'a'));
  ASSERT_EQ(run_edgevp(folder, train({"--out", "run", "--steps", "1", "--place", "3=secure",
                                      "--platform", "board.toml", "--set", "secure.key=key"}))
                .status,
            0);
  const TempDir elsewhere;
  elsewhere.write("board.toml", "[cpu]\nclock = '100MHz'\n");
  const Words resume = train({"--resume", folder / "run", "--steps"});
  ASSERT_EQ(run_edgevp(elsewhere, resume + Words{"2"}).status, 0);
  EXPECT_EQ(result("run")["parameters"]["cpu.clock"], "700MHz");
  ASSERT_EQ(run_edgevp(elsewhere, resume + Words{"3", "--platform", "zynqmp"}).status, 0);
  EXPECT_EQ(result("run")["parameters"]["cpu.clock"], "1.2GHz");
}

TEST_F(Resume, NoCommandDestroysTheWeights) {
  ASSERT_EQ(
      run_edgevp(folder, train({"--out", "run", "--steps", "2", "--trace", "devices"})).status, 0);
  const std::string weights = file("run/final.weights");
  const std::string source = folder.write("main.c", "int main() {}");
  std::filesystem::create_symlink("run/checkpoint", folder / "link");
  folder.write("firmware.elf", "the user's own");
  const Words further = train({"--resume", "run", "--steps", "4000"});
  for (const Words& refused :
       {Words{"trace", "run", "--csv", "run/final.weights", "--force"},
        Words{"trace", "run", "--vcd", "link"}, Words{"trace", "run", "--csv", table},
        Words{"report", "run", "-o", "run/result.json", "--force"},
        Words{"cc", source, "-o", "run/final.weights"}, Words{"cc", source, "-o", "main.c"},
        train({"--steps", "1", "--export", "."}), further + Words{"--result-only", "--out", "run/"},
        further + Words{"--weights", "run/final.weights"}}) {
    EXPECT_EQ(run_edgevp(folder, refused).status, 2) << host::shell_join(refused);
  }
  for (int time = 0; time < 2; ++time) {
    EXPECT_EQ(
        run_edgevp(folder, {"trace", "run", "--csv", "a", "--vcd", "b", "--perfetto", "c"}).status,
        0);
  }
  EXPECT_EQ(run_edgevp(folder, train({"--resume", "run", "--steps", "3", "--result-only"})).status,
            0);
  EXPECT_EQ(result("edgevp-runs/train-001")["steps"], 3);
  EXPECT_EQ(run_edgevp(folder, further + Words{"--max-time", "1ms"}).status, 3);
  EXPECT_EQ(file("run/final.weights"), weights);
  EXPECT_TRUE(exists(folder / "run/trace.db"));
}

TEST_F(Resume, AFinishedRunThatLostItsWeightsWritesThemAgain) {
  ASSERT_EQ(run_edgevp(folder, train({"--out", "run", "--steps", "2"})).status, 0);
  std::filesystem::rename(folder / "run/final.weights", folder / "moved");
  ASSERT_EQ(run_edgevp(folder, train({"--resume", "run"})).status, 0);
  EXPECT_EQ(file("run/final.weights"), file("moved"));
}

TEST_F(Resume, OneCommandStartsAndContinuesARunAndAWrongKeyLeavesItAlone) {
  const Words command = train({"--place", "3=secure", "--out", "run", "--resume", "run"});
  ASSERT_EQ(run_edgevp(folder, command + Words{"--steps", "2"}).status, 0);
  const std::string sealed = file("run/final.sealed");

  folder.write("key", std::string(64, 'a'));
  EXPECT_EQ(run_edgevp(folder, command + Words{"--set", "secure.key=key"}).status, 2);
  EXPECT_EQ(file("run/final.sealed"), sealed);
  const std::string figures = file("run/result.json");
  EXPECT_EQ(run_edgevp(folder, command).status, 0);
  EXPECT_EQ(file("run/result.json"), figures);
  const test::Run further = run_edgevp(folder, command + Words{"--steps", "3"});
  EXPECT_THAT(further.errors, testing::HasSubstr("resuming after step 2"));
  EXPECT_EQ(result("run")["steps"], 3);

  const test::Run afresh = run_edgevp(
      folder, train({"--place", "3=secure", "--steps", "1", "--weights", "run/final.sealed"}));
  EXPECT_THAT(afresh.errors, testing::HasSubstr("has seen 48 images"));
}

TEST_F(Resume, WeightsAloneStartTheScheduleAfreshEvenInTheirOwnFolder) {
  ASSERT_EQ(run_edgevp(folder, train({"--out", "run", "--steps", "200"})).status, 0);
  const Json first = result("run");
  const test::Run second = run_edgevp(
      folder, train({"--out", "run", "--force", "--steps", "1", "--weights", "run/final.weights"}));
  EXPECT_THAT(second.errors, testing::HasSubstr("has seen 3,200 images"));
  EXPECT_LT(result("run")["loss"][0], first["loss"][0].get<double>() * 0.8);
}

}  // namespace edgevp::test
