// What firmware that was written for a real board expects of the tools and the board.

#include <gmock/gmock.h>

#include "tests/support/program.h"

namespace edgevp::test {
namespace {

struct BoardSupport : testing::Test {
  std::string build(const std::string& source) const {
    return build_firmware(folder, {folder.write("program.c", source)},
                          {"-include", "stdio.h", "-include", "edgevp.h"});
  }
  test::Run run(const std::string& source) const {
    return simulate_edgevp(folder, {"run", build(source), "--max-time", "1s"});
  }

  TempDir folder;
};

}  // namespace

TEST_F(BoardSupport, ACrashShowsCallersSourceLinesAndRegisters) {
  const test::Run crashed = run(R"(#include <string.h>
    volatile int length = 40;
    __attribute__((noipa)) int inner(char* from) { char to[64]; memcpy(to, from, length); return to[3]; }
    __attribute__((noipa)) int outer(char* from) { return inner(from) + 1; }
    int main(void) { return outer((char*)0x120) + 1; })");
  EXPECT_EQ(crashed.status, 3);
  EXPECT_THAT(crashed.errors,
              testing::ContainsRegex(
                  "#0 [^\n]* in memcpy[^\n]*\n  #1 [^\n]* in inner[^\n]*program.c:3\n"
                  "  #2 [^\n]* in outer[^\n]*program.c:4\n  #3 [^\n]* in main[^\n]*program.c:5\n"
                  ".*x1  0000000000000120  x2  0000000000000028"));
}

TEST_F(BoardSupport, AFaultAtEl3IsReported) {
  const test::Run crashed =
      run("void edgevp_at_el3(void) { edgevp_write32(0x0b000000, 1); } int main(void) {}");
  EXPECT_EQ(crashed.result["status"], "fault");
  EXPECT_THAT(crashed.errors, testing::ContainsRegex("write to 0xb000000.* in edgevp_at_el3"));
  EXPECT_EQ(crashed.result["warnings"].size(), 0) << crashed;
}

TEST_F(BoardSupport, AMisalignedAccessWithTheMmuOffIsWarnedOf) {
  const test::Run warned = run(R"(_Alignas(16) char bytes[32];
    void edgevp_at_el3(void) { __asm__ volatile("ldr x1, [%0]; ldr x1, [%0, 1]; str x1, [%0]" :: "r"(bytes) : "x1"); }
    int main(void) { __asm__ volatile("str xzr, [%0, 1]" :: "r"(bytes)); })");
  ASSERT_EQ(warned.result["warnings"].size(), 1) << warned;
  EXPECT_EQ(warned.result["warnings"][0]["count"], 1);
  EXPECT_THAT(warned.errors,
              testing::ContainsRegex("misaligned read.*the MMU is off.*edgevp_at_el3"));
}

TEST_F(BoardSupport, TheCompilerIsBareAndItsLibraryGivesWay) {
  const test::Run replaced = run(R"(
    #if defined __linux__ || defined __unix__ || defined linux || defined unix || defined __gnu_linux__
    #error
    #endif
    int usleep(unsigned long time) { return 7; }
    unsigned sleep(unsigned time);
    long write(int file, const void* text, size_t bytes) {
      for (size_t at = 0; at < bytes; ++at) edgevp_write32(0x09000000, ((const char*)text)[at] == 'a' ? 'A' : '-');
      return bytes;
    }
    int main(void) { puts("cat"); return sleep(0) + usleep(1); })");
  EXPECT_EQ(replaced.status, 7) << replaced;
  EXPECT_EQ(replaced.output, "-A--");
}

TEST_F(BoardSupport, DebugAndBankedRegistersKeepTheirValues) {
  const std::string firmware = build(R"(
    #define EACH(DO) DO(dbgbvr0_el1) DO(dbgbvr5_el1) DO(dbgwvr0_el1) DO(dbgwvr3_el1) DO(dbgbcr5_el1) \
                     DO(dbgwcr3_el1) DO(spsr_abt) DO(spsr_und) DO(spsr_irq) DO(spsr_fiq)
    #define WRITE(name) __asm__ volatile("msr " #name ", %0" :: "r"(value += 0x10000));
    #define READ(name) __asm__ volatile("mrs %0, " #name : "=r"(seen[count++]));
    unsigned long value, seen[12], count;
    void edgevp_at_el3(void) { EACH(WRITE) EACH(READ) READ(id_aa64dfr0_el1) READ(oslsr_el1) }
    int main(void) { while (count > 0) printf("%lx\n", seen[--count]); })");
  const std::string identity = "a\n10305106\n";
  const std::string debug = "60000\n50000\n40000\n30000\n20000\n10000\n";
  // QEMU has the banked registers only together with EL2.
  EXPECT_THAT(run_qemu(firmware).output,
              testing::AllOf(testing::StartsWith(identity), testing::EndsWith(debug)));
  EXPECT_EQ(simulate_edgevp(folder, {"run", firmware}).output,
            identity + "a0000\n90000\n80000\n70000\n" + debug);
}

// 50 frames of ten bits at 24 MHz / (16 * (13 + 1/64)).
TEST_F(BoardSupport, TheUartTakesItsTimeWhetherOrNotPollsAreSkipped) {
  for (const std::string body : {"", "__asm__ volatile(\"add %0, %0, 1\" : \"+r\"(polls))"}) {
    const test::Run sent =
        run("#define WAIT(flag) while (edgevp_read32(0x09000018) & flag) { " + body + R"(; }
      int main(void) {
        unsigned long polls = 0;
        edgevp_write32(0x09000024, 13); edgevp_write32(0x09000028, 1); edgevp_write32(0x0900002c, 0x70);
        const uint64_t start = edgevp_nanoseconds();
        for (int sent = 0; sent < 50; ++sent) { WAIT(0x20) edgevp_write32(0x09000000, 'u'); }
        WAIT(8)
        edgevp_report("ns", edgevp_nanoseconds() - start);
      })");
    EXPECT_NEAR(sent.result["figures"]["ns"], 50 * 10 * 16 * (13 + 1 / 64.0) / 24e6 * 1e9, 2000);
    EXPECT_EQ(sent.result["devices"]["uart"]["transactions"] > 10'000, !body.empty());
  }
}

}  // namespace edgevp::test
