// `edgevp boot`, with Debian's kernel, initrd and U-Boot as they are installed.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "platform/host/files.h"
#include "tests/system/trace/traced.h"

namespace edgevp::test {
namespace {

const std::string kInstaller =
    "/usr/lib/debian-installer/images/12/arm64/text/debian-installer/arm64/";
const std::string kLinux = kInstaller + "linux";
const std::string kUBoot = "/usr/lib/u-boot/qemu_arm64/u-boot.bin";

struct Booting : testing::Test {
  test::Run boot(const Words& options, std::string_view input = {}) const {
    return simulate_edgevp(folder, Words{"boot", "--max-time", "60s"} + options, input);
  }

  std::string shell(const std::string& line) const {
    const host::Captured done =
        host::capture({.arguments = {"sh", "-ec", line}, .folder = folder.path()});
    EXPECT_EQ(done.status, 0) << line << "\n" << done.errors;
    return done.output + done.errors;
  }

  /// A flat binary of the instructions, after the header of a kernel if one is asked for.
  std::string assemble(const std::string& code, bool is_kernel) const {
    const char* header =
        "b 9f; .word 0; .quad 0, 0x1000, 2, 0, 0, 0; .ascii \"ARMd\"; .word 0; 9:\n";
    folder.write("image.s", (is_kernel ? header : "") + code + "\n");
    shell(
        "aarch64-linux-gnu-as image.s -o image.o; aarch64-linux-gnu-objcopy -O binary image.o "
        "image");
    return "image";
  }

  /// The smallest initrd: one program, as /init.
  std::string initrd_of(const std::string& program) const {
    std::string archive;
    for (const auto& [name, contents] :
         {std::pair<std::string, std::string>{"init", program}, {"TRAILER!!!", ""}}) {
      archive += fmt::format(
          "070701{0:08x}{1:08x}{0:08x}{0:08x}{2:08x}{0:08x}{3:08x}{0:032x}{4:08x}{0:08x}{5}", 0,
          0100755, 1, contents.size(), name.size() + 1, name);
      archive.resize((archive.size() + 4) / 4 * 4);
      archive += contents;
      archive.resize((archive.size() + 3) / 4 * 4);
    }
    return folder.write("initrd", archive);
  }

  void expect_refusal(const Words& options, const std::string& cause) const {
    const test::Run refused = boot(options);
    EXPECT_EQ(refused.status, 2) << refused;
    EXPECT_THAT(refused.errors, HasSubstr(cause));
  }

  TempDir folder;
};

}  // namespace

TEST_F(Booting, DebianRunsAScriptOnFourCoresAndPowersOff) {
  const test::Run run = boot({"--kernel", kLinux, "--initrd", kInstaller + "initrd.gz", "--append",
                              "rdinit=/bin/sh", "--set", "cpu.cores=4", "--timing", "off"},
                             "mount -t proc none /proc; mount -t sysfs none /sys\n"
                             "echo cores=$(grep -c ^processor /proc/cpuinfo) $((6 * 7))\n"
                             "cd /sys/devices/system/cpu; echo 0 >cpu2/online; cat online\n"
                             "echo 1 >cpu2/online; echo again $(cat online)\n"
                             "poweroff -f\n");
  EXPECT_EQ(run.status, 0) << run;
  for (const char* line : {"cores=4 42", "0-1,3", "again 0-3", "Power down"}) {
    EXPECT_THAT(run.output, HasSubstr(line));
  }
  EXPECT_THAT(run.output, testing::Not(HasSubstr("Call trace")));
  EXPECT_EQ(run.result["warnings"].size(), 0) << run.errors;
}

// The program is init, so the kernel panics when it returns.
TEST_F(Booting, ALinuxProgramDrivesTheGradientBlockAndAPanicEndsTheRun) {
  shell("aarch64-linux-gnu-gcc -O1 -static -o init " +
        host::shell_quote(source_file("tests/system/boot/programs/gradient.c").string()));
  const test::Run run = boot({"--kernel", kLinux, "--initrd",
                              initrd_of(host::read_file(folder / "init")), "--trace", "devices"});
  // The block clips the error of 3 - 1 to 1, and a weight gets 5 times that.
  EXPECT_THAT(run.output, HasSubstr("bias 1, weight 5"));
  EXPECT_EQ(query_number(
                run.out,
                "select sum(bytes) from transactions where initiator = 'dma' and target = 'dram'"),
            11 * 32 * 4);
  EXPECT_GE(
      query_number(
          run.out,
          "select count(*) from transactions where initiator = 'cpu' and target = 'gradient'"),
      3);
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.errors, HasSubstr("Kernel panic - not syncing: Attempted to kill init"));
}

TEST_F(Booting, UBootReachesItsPromptWritesFlashAndPowersOff) {
  const test::Run run = boot({"--bios", kUBoot, "--set", "cpu.cores=2", "--timing", "off"},
                             "\nsaveenv && echo saved on $arch\npoweroff\n");
  EXPECT_EQ(run.status, 0) << run;
  for (const char* line : {"DRAM:  1 GiB", "Flash: 64 MiB", "=> ", "saved on arm"}) {
    EXPECT_THAT(run.output, HasSubstr(line));
  }
}

TEST_F(Booting, AnyOtherBiosStartsAtEl3AndHasThePins) {
  const auto raising = [&](int pin) {
    return assemble(fmt::format("mrs x0, scr_el3; mov x0, 0x090b0000; mov w1, {0}; str w1, [x0, "
                                "0x400]; str w1, [x0, {0} << 2]; b .",
                                1 << pin),
                    false);
  };
  EXPECT_EQ(boot({"--bios", raising(0)}).status, 0);
  const test::Run reset = boot({"--bios", raising(1)});
  EXPECT_EQ(reset.status, 3);
  EXPECT_THAT(reset.errors, HasSubstr("has reset the board"));
  EXPECT_THAT(boot({"--bios", "image", "--el", "1"}).errors, HasSubstr("at EL1"));
}

// It prints the magic number at x0, and each answer as a letter: 'k' is 0.
TEST_F(Booting, AGzippedKernelGetsItsTreeAndPscisAnswers) {
  assemble(R"(mov x20, 0x09000000
    .macro show; add w0, w0, 'k'; str w0, [x20]; .endm
    .macro psci function, first; ldr w0, =\function; ldr x1, =\first; smc 0; show; .endm
    ldr w0, [x0]; ldr w1, =0xedfe0dd0; sub w0, w0, w1; show
    mov x2, 0
    psci 0xc4000004, 1; psci 0xc4000004, 0; psci 0xc4000004, 2; psci 0x8400000a, 0xc4000003
    psci 0x8400000a, 0x84000005; psci 0x12345678, 0
    adr x2, 1f; psci 0xc4000003, 0; psci 0xc4000003, 2; mov x3, 7; psci 0xc4000003, 1; b .
    1: mov x20, 0x09000000; mov x1, 60000; 2: subs x1, x1, 1; b.ne 2b; show; psci 0x84000008, 0)",
           true);
  shell("gzip image");
  const test::Run run = boot({"--kernel", "image.gz", "--set", "cpu.cores=2"});
  EXPECT_EQ(run.output, "klkikjjgikr");
  EXPECT_EQ(run.status, 0) << run;
}

TEST_F(Booting, TheDeviceTreeSatisfiesDtcAndComesBackIn) {
  ASSERT_EQ(run_edgevp(folder, {"describe", "--dtb", "board.dtb", "--set", "cpu.cores=3", "--set",
                                "dram.size=4GiB"})
                .status,
            0);
  EXPECT_EQ(shell("dtc -O dts -o board.dts board.dtb"), "");
  EXPECT_EQ(shell("fdtget -l board.dtb /cpus | grep cpu"), "cpu@0\ncpu@1\ncpu@2\n");
  EXPECT_EQ(shell("fdtget -tx board.dtb /memory reg /fp16 interrupts"), "0 40000000 1 0\n0 74 4\n");
  EXPECT_EQ(shell("fdtget board.dtb /fp16 compatible"), "edgevp,fp16 generic-uio\n");

  const Words options{"--kernel", assemble("ldr w0, =0x84000008; smc 0", true), "--dtb",
                      "board.dtb"};
  EXPECT_EQ(boot(options + Words{"--set", "dram.size=4GiB"}).status, 0);
  expect_refusal(options, "board.dtb has 4.00 GiB of memory");
}

TEST_F(Booting, BadImagesAndTreesAreRefusedByName) {
  expect_refusal({}, "nothing to boot");
  expect_refusal({"--kernel", folder.write("bzImage", std::string(0x202, 'x') + "HdrS")},
                 "bzImage is a kernel for x86");
  expect_refusal({"--kernel", built_file("share/edgevp/firmware/train.elf")}, "is an ELF file");
  expect_refusal({"--kernel", kUBoot}, "u-boot.bin is no arm64 kernel");
  expect_refusal({"--bios", kLinux}, "linux is a kernel");
  expect_refusal({"--bios", "/usr/lib/u-boot/qemu_arm/u-boot.bin"}, "32-bit Arm");
  expect_refusal({"--kernel", folder.write("half", host::read_file(kLinux).substr(0, 1 << 20))},
                 "half is cut short");
  expect_refusal({"--kernel", kLinux, "--set", "dram.size=32MiB"}, "linux does not fit");
  expect_refusal(
      {"--kernel", kLinux, "--initrd", kInstaller + "initrd.gz", "--set", "dram.size=64MiB"},
      "initrd.gz does not fit");

  run_edgevp(folder, {"describe", "--dtb", "board.dtb"});
  const Words with_tree{"--kernel", assemble("b .", true), "--dtb"};
  expect_refusal(with_tree + Words{folder.write(
                                 "cut.dtb", host::read_file(folder / "board.dtb").substr(0, 500))},
                 "cut.dtb is a broken device tree");
  expect_refusal(with_tree + Words{folder.write("board.dts", "/dts-v1/;")},
                 "board.dts is no flattened device tree");
}

}  // namespace edgevp::test
