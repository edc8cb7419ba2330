// What the release 0d9588d wrote and installed, from tests/release, against today's program.

#include <fmt/format.h>

#include <fstream>
#include <regex>

#include "platform/host/files.h"
#include "tests/system/package/installed.h"

namespace edgevp::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

void unpack_release(const TempDir& folder) {
  ASSERT_EQ(host::capture(
                {{"tar", "-xzf", source_file("tests/release/written.tar.gz"), "-C", folder.path()}})
                .status,
            0);
}

struct ReleasedFiles : testing::Test {
  void SetUp() override { unpack_release(folder); }

  std::string output_of(const Words& arguments) const {
    const test::Run run = run_edgevp(folder, arguments);
    EXPECT_EQ(run.status, 0) << run;
    return run.output;
  }

  Json result(const std::string& out) const {
    return host::read_json(folder / out / "result.json");
  }

  /// The run of 10 steps goes on as the release's own run of 20 did.
  void expect_to_resume(const std::string& run) const {
    output_of({"train", "net.cfg", "--data", "table.csv", "--resume", run, "--steps", "20"});
    const Json resumed = result(run);
    const Json unbroken = result(run + "-20");
    ASSERT_EQ(resumed["loss"].size(), 20);
    for (int step = 0; step < 20; ++step) {
      EXPECT_NEAR(resumed["loss"][step], unbroken["loss"][step], 1e-5) << "step " << step;
    }
    for (std::size_t layer = 0; layer < unbroken["layers"].size(); ++layer) {
      EXPECT_EQ(resumed["layers"][layer]["device"], unbroken["layers"][layer]["device"]);
    }
  }

  TempDir folder;
};

class ReleasedPrograms : public Installed {
 protected:
  void SetUp() override {
    Installed::SetUp();
    unpack_release(folder_);
    examples_ = folder_ / "examples";
  }

  /// A line of source for each line of the list.
  static std::string each_of(const std::filesystem::path& list, const char* pattern) {
    std::ifstream lines(list);
    std::string source;
    for (std::string line; std::getline(lines, line);) {
      source += fmt::format(fmt::runtime(pattern), line) + '\n';
    }
    EXPECT_FALSE(source.empty()) << list;
    return source;
  }

  static std::string include_headers(const std::string& side) {
    return each_of(source_file("tests/release/" + side + "-headers.txt"), "#include <{}>");
  }

  /// A source that compiles only if each header and each name in its namespaces is still there.
  std::string use_everything(const std::string& side) const {
    return include_headers(side) + "void use_every_name() {\n" +
           each_of(folder_ / (side + "-names.txt"), "{{ using {}; }}") + "}\n";
  }
};

}  // namespace

TEST_F(ReleasedFiles, TheResultOfEachCommandIsReported) {
  EXPECT_THAT(output_of({"report", "cpu"}),
              AllOf(ContainsRegex("Step +44.6 us .10 steps, batch 8"),
                    ContainsRegex("Last loss +1.413"), ContainsRegex("Test accuracy +58.33%")));
  EXPECT_THAT(output_of({"report", "devices"}),
              AllOf(ContainsRegex("Step +416 us"), ContainsRegex("0 +connected +fp16"),
                    ContainsRegex("1 +connected +pim"), ContainsRegex("2 +connected +secure"),
                    ContainsRegex("5 +connected +gradient")));
  EXPECT_THAT(output_of({"report", "eval"}), ContainsRegex("Inference +1.30 us"));
  EXPECT_THAT(output_of({"report", "match"}),
              AllOf(ContainsRegex("Closest pair +26 and 41"), ContainsRegex("Distance +1.0894")));
  EXPECT_THAT(output_of({"report", "run"}), ContainsRegex("Simulated time +24.5 us"));
  EXPECT_THAT(host::read_file(folder / "run/report.html"),
              AllOf(HasSubstr("answer"), HasSubstr("42.5")));
  EXPECT_THAT(output_of({"report", "explore"}), AllOf(ContainsRegex("Best +cpu, cpu.clock=1GHz"),
                                                      HasSubstr("500MHz: 7.37 us, 1GHz: 3.71 us")));
  EXPECT_THAT(output_of({"report", "cpu", "devices"}),
              AllOf(HasSubstr("44.6 us"), HasSubstr("416 us")));
}

TEST_F(ReleasedFiles, ACheckpointResumesOnItsPlatform) {
  expect_to_resume("cpu");
  EXPECT_EQ(result("cpu")["parameters"]["cpu.clock"], "700MHz");
}

TEST_F(ReleasedFiles, ACheckpointResumesWithLayersOnEveryDevice) {
  expect_to_resume("devices");
}

TEST_F(ReleasedFiles, PlainAndSealedWeightsGiveTheirAccuracy) {
  output_of({"unseal", "devices/final.sealed"});
  EXPECT_EQ(host::read_file(folder / "devices/final.weights"),
            host::read_file(folder / "devices/unsealed.weights"));

  const Words eval{"eval", "net.cfg", "--data", "table.csv", "--weights"};
  output_of(eval + Words{"devices/final.sealed", "--place", "2=secure", "--out", "sealed"});
  EXPECT_EQ(result("sealed")["test_accuracy"], result("devices")["test_accuracy"]);
  output_of(eval + Words{"cpu/final.weights", "--out", "plain"});
  // The release rounded a test row's inputs once more, which can move a score's seventh digit.
  const auto to_five_digits = [&](const char* file) {
    return std::regex_replace(host::read_file(folder / file), std::regex(R"((\.\d{5})\d+)"), "$1");
  };
  EXPECT_EQ(to_five_digits("plain/predictions.csv"), to_five_digits("eval/predictions.csv"));
}

TEST_F(ReleasedFiles, ATraceIsSummarisedAndExported) {
  EXPECT_THAT(output_of({"trace", "devices"}),
              AllOf(HasSubstr("77 records in 5.15 ms"), HasSubstr("step 1, layer 0"),
                    ContainsRegex("fp16 +dram +burst +33 +2.75 KiB +776 B")));
  EXPECT_THAT(output_of({"trace", "devices", "--csv", "-"}),
              HasSubstr("723808334,723958334,cpu,fp16,0x0c200010,4,1,0,okay,0x41012b80,1,0,"));
}

TEST_F(ReleasedFiles, ASweepRunsFromItsFilesAndItsStoredPointsAreRead) {
  namespace fs = std::filesystem;
  const fs::path old_point = *fs::directory_iterator(folder / "explore/points");
  output_of({"explore", "sweep.toml", "--store", "store"});
  const Json fresh = result("explore");
  EXPECT_EQ(fresh["best"]["parameters"]["cpu.clock"], "1GHz");
  EXPECT_EQ(fresh["parameters"]["bus.width"], "8B");
  EXPECT_EQ(fresh["parameters"]["dram.latency"], "95ns");
  EXPECT_EQ(fresh["trust"]["dram.latency"], "published");

  // A point's key covers the program, so an old point is found only under one of today's keys.
  for (const auto& point : fs::directory_iterator(folder / "store")) {
    copy_file(old_point / "result.json", point.path() / "result.json",
              fs::copy_options::overwrite_existing);
  }
  output_of({"explore", "sweep.toml", "--store", "store"});
  EXPECT_EQ(result("explore")["reused"], 2);
  EXPECT_EQ(result("explore")["best"]["step_seconds"], result(old_point)["step_seconds"]);
}

TEST_F(ReleasedFiles, TodaysFirmwareRunsTheJobDescriptor) {
  output_of({"run", built_file("share/edgevp/firmware/train.elf"), "--load",
             "job/memory.bin@0x41000000", "--out", "today"});
  const Json figures = result("today")["figures"];
  EXPECT_NEAR(figures["loss"], result("cpu-20")["loss"].back(), 1e-5);
  EXPECT_EQ(figures["test_accuracy"], result("cpu-20")["test_accuracy"]);
}

TEST_F(ReleasedPrograms, FirmwareExamplesBuildAndRun) {
  must_run({edgevp_, "cc", example("own-firmware/main.cpp"), "-o", "own.elf"});
  EXPECT_THAT(must_run({edgevp_, "run", "own.elf"}), testing::StartsWith("0 wrong"));
  must_run({edgevp_, "cc", example("secure-client/classifier.c"), "-o", "client.elf"});
  EXPECT_THAT(must_run({edgevp_, "run", "client.elf"}), ContainsRegex("right 1[56] times in 16"));

  must_run({"bash", "-c",
            "source a*prefix/share/edgevp/sdk/upmem/env.sh && cd examples/upmem && "
            "make -s NR_DPUS=2 && ./bin/host_code -n 1000"});
}

TEST_F(ReleasedPrograms, FirmwareAndDpuHeadersDeclareAllThatTheyDid) {
  must_run(
      {edgevp_, "cc", "-c", folder_.write("all.cpp", use_everything("firmware")), "-o", "all.o"});
  must_run({edgevp_, "cc", "--dpu",
            folder_.write("all.c", include_headers("dpu") + "int main() { return 0; }\n"), "-o",
            "all.elf"});
}

TEST_F(ReleasedPrograms, HostHeadersDeclareAllThatTheyDidAndItsDevicesRun) {
  if (!has_verilator()) {
    GTEST_SKIP() << "Verilator is not installed";
  }
  // One project, since configuring takes as long as compiling. The Verilog example's target has the
  // include paths that the RTL's headers need.
  folder_.write("examples/all.cpp", use_everything("host"));
  folder_.write("examples/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
project(released LANGUAGES C CXX)
find_package(edgevp REQUIRED)
add_subdirectory(own-device)
add_subdirectory(own-stream-block)
target_sources(edgevp-running-sum PRIVATE all.cpp)
)");
  build_project(examples_);
  const auto run = [this](const std::string& name, const std::string& program) {
    must_run({edgevp_, "cc", example(name) / "firmware.cpp", "-o", "firmware.elf"});
    return must_run({folder_ / "own" / name / program, "run", "firmware.elf"});
  };
  EXPECT_EQ(run("own-device", "edgevp-byte-sum"), "the sum is 522240\n");
  EXPECT_EQ(run("own-stream-block", "edgevp-running-sum"),
            "received 4000 bytes; the last sum is 500500\n");
}

}  // namespace edgevp::test
