#pragma once

#include <gmock/gmock.h>

#include "tests/support/program.h"

namespace edgevp::test {

/// A fresh install of this build, and a folder to use it in.
class Installed : public testing::Test {
 protected:
  void SetUp() override {
    // Moved after installing, since nothing may depend on the prefix that was given.
    must_run({"cmake", "--install", built_file(""), "--prefix", folder_ / "first"});
    std::filesystem::rename(folder_ / "first", prefix_);
  }

  std::string must_run(const Words& command) {
    const host::Captured run = host::capture({.arguments = command, .folder = folder_.path()});
    EXPECT_EQ(run.status, 0) << host::shell_join(command) << '\n' << run.output << run.errors;
    return run.output;
  }

  std::filesystem::path example(const std::string& name) const { return examples_ / name; }

  /// Builds a user's CMake project in `own`.
  void build_project(const std::filesystem::path& source) {
    must_run({"cmake", "-G", "Ninja", "-S", source, "-B", "own",
              "-DCMAKE_PREFIX_PATH=" + prefix_.string(), EDGEVP_EXAMPLE_FLAGS});
    must_run({"cmake", "--build", "own"});
  }

  /// Builds the example's own edgevp in `own`, and its firmware as firmware.elf.
  void build_example(const std::string& name) {
    build_project(example(name));
    must_run({edgevp_, "cc", example(name) / "firmware.cpp", "-o", "firmware.elf"});
  }

  static bool has_verilator() {
    return host::capture({.arguments = {"sh", "-c", "command -v verilator"}}).status == 0;
  }

  TempDir folder_;
  std::filesystem::path prefix_ = folder_ / "a prefix";
  std::filesystem::path examples_ = prefix_ / "share/edgevp/examples";
  std::string edgevp_ = prefix_ / "bin/edgevp";
};

}  // namespace edgevp::test
