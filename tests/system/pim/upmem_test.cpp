// Projects that are built by the names of the UPMEM SDK's tools.
#include <gmock/gmock.h>

#include "tests/support/program.h"

namespace edgevp::test {
namespace {

class UpmemProject : public testing::Test {
 protected:
  UpmemProject() { std::filesystem::copy(source_file("examples/upmem"), project_); }

  /// Runs the commands in a copy of the example, after env.sh.
  host::Captured run_shell(const std::string& commands) {
    return host::capture({.arguments = {"bash", "-c", R"(source "$0" && )" + commands,
                                        built_file("share/edgevp/sdk/upmem/env.sh")},
                          .folder = project_});
  }

  TempDir folder_;
  std::filesystem::path project_ = folder_ / "my $project";
};

TEST_F(UpmemProject, BuildsWithMakeAndRunsItself) {
  const host::Captured run = run_shell("make -s CC=clang NR_DPUS=3 && ./bin/host_code -n 5000");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.errors, "");
  EXPECT_THAT(run.output, testing::HasSubstr("=== DPU#0x0 ===\n5000 numbers add up to 12497500\n"));
  EXPECT_THAT(run.output, testing::HasSubstr("sum 112492500 in"));
}

TEST_F(UpmemProject, BuildsWithTheCMakeFilesUnderUpmemHome) {
  std::filesystem::rename(project_, folder_ / "plain");
  project_ = folder_ / "plain";
  folder_.write("plain/CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.15)
    project(example C)
    add_compile_definitions(NR_TASKLETS=4 NR_DPUS=2)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL dpu)
      add_executable(dpu_code kernel.c)
      target_link_options(dpu_code PRIVATE -DNR_TASKLETS=4)
    else()
      include($ENV{UPMEM_HOME}/share/upmem/cmake/include/host/DpuHost.cmake)
      add_executable(host_code host.c)
      target_include_directories(host_code PRIVATE ${DPU_HOST_INCLUDE_DIRECTORIES})
      target_link_directories(host_code PRIVATE ${DPU_HOST_LINK_DIRECTORIES})
      target_link_libraries(host_code ${DPU_HOST_LIBRARIES})
    endif())");
  const host::Captured run = run_shell(R"(
    cmake -B bin --toolchain "$UPMEM_HOME/share/upmem/cmake/dpu.cmake" && cmake --build bin &&
    cmake -B host && cmake --build host && host/host_code -n 100 && grep -r barrier.h bin)");
  EXPECT_EQ(run.status, 0) << run.output << run.errors;
  EXPECT_THAT(run.output, testing::HasSubstr("sum 19900 in"));
}

TEST_F(UpmemProject, WhatNeedsAnOperatingSystemSaysSo) {
  folder_.write("linux.c", R"(
    #include <dlfcn.h>
    #include <stdlib.h>
    int main(void) { return !(system("make") == -1 && !dlopen("a.so", RTLD_NOW) && dlerror()); })");
  folder_.write("threads.c", "#include <pthread.h>");
  const host::Captured run = run_shell("cc ../linux.c -ldl && ./a.out && ! cc -c ../threads.c");
  EXPECT_EQ(run.status, 0);
  for (const char* message : {"system(\"make\") is not possible", "a.so: dlopen is not possible",
                              "threads are not possible"}) {
    EXPECT_THAT(run.output + run.errors, testing::HasSubstr(message));
  }
}

}  // namespace
}  // namespace edgevp::test
