#include <gmock/gmock.h>

#include "tests/support/program.h"

namespace edgevp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Pim : public testing::Test {
 protected:
  void SetUp() override {
    const test::Run compiler = run_edgevp(
        folder_,
        {"cc", "--dpu", source_file(kFirmware + "kernel.c"), "-o", "kernel.elf", kTasklets});
    ASSERT_EQ(compiler.status, 0) << compiler;
  }

  test::Run run_host(const Words& arguments, const Words& options = {}) {
    if (host_.empty()) {
      host_ = build_firmware(folder_, {kFirmware + "sdk_host.c"}, {kTasklets, "-std=c11"});
    }
    return simulate_edgevp(folder_, Words{"run", host_} + options + Words{"--"} + arguments);
  }

  const std::string kFirmware = "tests/system/pim/firmware/";
  const std::string kTasklets = "-DNR_TASKLETS=4";
  TempDir folder_;
  std::filesystem::path host_;
};

TEST_F(Pim, ResultsDoNotDependOnTheHostsThreads) {
  const test::Run one = run_host({"mix", "64"}, {"--set", "pim.threads=1"});
  const test::Run five = run_host({"mix", "64"}, {"--set", "pim.threads=5"});
  EXPECT_EQ(one.output, "all mixed\n") << one;
  EXPECT_EQ(five.output, "all mixed\n") << five;
  EXPECT_EQ(one.result.at("pim").at("banks"), 64);
  for (const char* key : {"pim", "sim_seconds", "devices"}) {
    EXPECT_EQ(one.result.at(key), five.result.at(key));
  }
}

TEST_F(Pim, BlocksAreScatteredAndGatheredAndEachRankCallsBack) {
  const test::Run run = run_host({"blocks", "70"}, {"--set", "pim.banks=128"});
  EXPECT_EQ(run.output,
            "rank 0 has 64 DPUs\nrank 1 has 6 DPUs\nrank 0 has 70 DPUs\n"
            "blocks of the wrong length: the blocks of DPU 0 come to 32 bytes, and the transfer "
            "has 40\n350000000 Hz\n")
      << run;
  EXPECT_EQ(run.status, 0);
}

TEST_F(Pim, AFullServerOfBanksFitsInAGigabyte) {
  const test::Run run =
      run_host({"mix", "2560"}, {"--set", "pim.banks=2560", "--set", "dram.size=16GiB"});
  EXPECT_EQ(run.output, "all mixed\n") << run;
  EXPECT_LT(run.peak_bytes, 1'000'000'000);
}

TEST_F(Pim, FailedCallsNameTheSizeAndTheLimit) {
  folder_.write("not_a_kernel", "text");
  const test::Run run = run_host({"mistakes", "4"});
  EXPECT_EQ(run.status, 0) << run;
  for (const char* message : {
           "cannot allocate 1000 banks: the board has 64 (pim.banks), with 60 free",
           "64 bytes at offset 4 does not fit results, which has 16 bytes",
           "67108864 bytes at offset 8 does not fit the MRAM heap, which has 67108864 bytes",
           "invalid MRAM access: a transfer of 12 bytes at offset 0 of the MRAM heap is misaligned",
           "no variable named absent",
           "a buffer of 8 bytes is not all in",
           "this call takes one DPU, not 4",
           "absent.elf: No such file",
           "not_a_kernel: the kernel is not an ELF file",
           "no kernel has been loaded",
           "has been freed",
       }) {
    EXPECT_THAT(run.output, HasSubstr(message));
  }
}

TEST_F(Pim, KernelMistakesNameBankTaskletAndFunction) {
  const test::Run divide = run_host({"divide", "4"});
  const std::string fault =
      "bank 2, tasklet 1, in share_out: division by zero (1 more of the 4 banks faulted)";
  EXPECT_EQ(divide.status, 1);
  EXPECT_THAT(divide.errors, HasSubstr("DPU is in fault: bank 2, tasklet 1"));
  EXPECT_THAT(divide.errors, AllOf(HasSubstr(fault), HasSubstr("bank 3: about to divide by 0")));
  EXPECT_EQ(divide.result.at("pim").at("fault"), fault);

  const test::Run lenient = run_host({"misalign", "4"});
  EXPECT_EQ(lenient.status, 0);
  EXPECT_THAT(lenient.errors,
              AllOf(HasSubstr("bank 0, tasklet 1, in read_askew: DMA read of 8 bytes"),
                    HasSubstr("misaligned"), Not(HasSubstr("bank 1"))));
  EXPECT_EQ(run_host({"misalign", "4"}, {"--set", "pim.strict_dma=true"}).status, 1);

  const test::Run endless = run_host({"spin", "4"}, {"--max-time", "20ms"});
  EXPECT_EQ(endless.result.at("status"), "max_time");
  EXPECT_THAT(endless.errors, HasSubstr("still running on 4"));
}

TEST_F(Pim, TheDriverRunsAnEmbeddedKernelAndEndsTheRunOnAFault) {
  const auto firmware = build_firmware(folder_, {kFirmware + "driver_host.cpp"},
                                       {"-Wa,-I" + folder_.path().string()});
  const test::Run run = simulate_edgevp(folder_, {"run", firmware});
  EXPECT_EQ(run.output, "right right right slower\n") << run;
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.result.at("message").get<std::string>(),
              HasSubstr("bank 2, tasklet 1, in share_out: division by zero"));
}

TEST_F(Pim, TheCompilerRefusesToOverwriteASource) {
  folder_.write("mine.c", "int main(void) { return 0; }");
  const test::Run run = run_edgevp(folder_, {"cc", "--dpu", "mine.c", "-o", "./mine.c"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.errors, HasSubstr("would overwrite"));
}

TEST_F(Pim, AMacroMayHaveTheNameOfAnInstruction) {
  folder_.write("mine.c", "int main(void) { return add + la; }");
  const test::Run run =
      run_edgevp(folder_, {"cc", "--dpu", "mine.c", "-Dadd", "-D", "la", "-o", "mine.elf"});
  EXPECT_EQ(run.status, 0) << run;
}

}  // namespace
}  // namespace edgevp::test
