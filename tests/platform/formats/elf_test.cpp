#include "platform/formats/executables/elf.h"

#include "tests/platform/formats/fixture.h"

namespace edgevp::formats {
namespace {

constexpr const char* kArmCompiler = "aarch64-linux-gnu-gcc";

constexpr std::string_view kTinyProgram = R"(
  .text
  .global _start
_start: nop; nop
  .type _ZN2nn5Layer7forwardEPKfi, %function
_ZN2nn5Layer7forwardEPKfi: nop
inner_label: nop; nop
  .size _ZN2nn5Layer7forwardEPKfi, 12
  .data
  .type counter, %object
counter: .word 0x11223344
  .size counter, 4
  .bss
  .space 4096
)";

class ElfFiles : public Formats {
 protected:
  std::filesystem::path build(std::vector<std::string> command,
                              std::string_view source = kTinyProgram) {
    command.insert(command.end(), {dir.write("tiny.s", source), "-o", "tiny.elf"});
    run(std::move(command));
    return dir / "tiny.elf";
  }

  std::filesystem::path build_firmware() {
    return build({kArmCompiler, "-nostdlib", "-static",
                  "-Wl,--build-id=none,-Ttext=0x40000000,-Tdata=0x40100000"});
  }

  static std::string refusal_of(const std::filesystem::path& path) {
    return refusal([&] { read_elf(path, Machine::aarch64); });
  }
};

TEST_F(ElfFiles, GiveEntrySegmentsAndSymbols) {
  const Executable program = read_elf(build_firmware(), Machine::aarch64);
  EXPECT_EQ(program.entry, 0x40000000);
  const Segment& data = program.segments.back();
  EXPECT_EQ(data.address, 0x40100000);
  EXPECT_THAT(data.bytes, ElementsAre(0x44, 0x33, 0x22, 0x11));
  EXPECT_GE(data.memory_size, 4100);
  EXPECT_TRUE(data.is_writable && !data.is_executable);

  EXPECT_EQ(program.symbols.find("counter")->address, 0x40100000);
  EXPECT_EQ(program.symbols.find("absent"), nullptr);
  EXPECT_EQ(program.symbols.describe(0x40000004), "_start+0x4");
  EXPECT_EQ(program.symbols.describe(0x40000008), "nn::Layer::forward");
  EXPECT_EQ(program.symbols.describe(0x40000010), "nn::Layer::forward+0x8");
  EXPECT_EQ(program.symbols.describe(0x40000014), "");
  EXPECT_EQ(program.symbols.describe(0), "");
}

TEST_F(ElfFiles, OfAKernelAreReadOnlyAsRv32) {
  const std::filesystem::path kernel = build({"riscv64-unknown-elf-gcc", "-march=rv32im",
                                              "-mabi=ilp32", "-nostdlib", "-Wl,-Ttext=0x8000"});
  EXPECT_EQ(read_elf(kernel, Machine::rv32).symbols.describe(0x8004), "_start+0x4");
  EXPECT_THAT(refusal_of(kernel), HasSubstr("for 32-bit RISC-V, not AArch64"));
}

TEST_F(ElfFiles, OfTheWrongKindAreRefusedWithTheCause) {
  constexpr std::string_view kMain = ".global main\nmain: ret\n";
  EXPECT_THAT(refusal_of(build({kArmCompiler, "-c"})), HasSubstr("object file"));
  EXPECT_THAT(refusal_of(build({kArmCompiler}, kMain)), HasSubstr("dynamically linked Linux"));
  EXPECT_THAT(refusal_of(build({kArmCompiler, "-static"}, kMain)), HasSubstr("static Linux"));
  EXPECT_THAT(refusal_of(build({kArmCompiler, "-shared", "-nostdlib"})),
              HasSubstr("shared library"));
  EXPECT_THAT(refusal_of(dir / "tiny.s"), HasSubstr("not an ELF file"));
  EXPECT_THAT(refusal_of(dir / "absent"), HasSubstr("No such file"));
  EXPECT_THAT(refusal_of(dir.path()), HasSubstr("folder"));
}

TEST_F(ElfFiles, ThatAreCutAnywhereAreRefused) {
  const std::string whole = host::read_file(build_firmware());
  for (size_t size = 4; size < whole.size(); size += size < 400 ? 7 : 997) {
    EXPECT_THAT(refusal_of(dir.write("cut.elf", whole.substr(0, size))), HasSubstr("truncated"))
        << size;
  }
}

TEST(SymbolNames, LoseTheirParameters) {
  EXPECT_EQ(readable_symbol_name("main"), "main");
  EXPECT_EQ(readable_symbol_name("_ZN12_GLOBAL__N_14stepEPFviE"), "step");
  EXPECT_EQ(readable_symbol_name("_ZNK1AclEi"), "A::operator()");
  EXPECT_EQ(readable_symbol_name("_ZZ3runvE5count"), "run()::count");
}

}  // namespace
}  // namespace edgevp::formats
