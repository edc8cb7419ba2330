#include "platform/formats/executables/elf.h"
#include "tests/fuzz/harness.h"

namespace edgevp::fuzz {

void read_input(std::string_view input) {
  constexpr size_t kClassByte = 4;
  const bool is_32_bit = input.size() > kClassByte && input[kClassByte] == 1;
  const formats::Executable program = formats::read_elf(
      write_file("a.elf", input), is_32_bit ? formats::Machine::rv32 : formats::Machine::aarch64);
  for (const formats::Segment& segment : program.segments) {
    require(segment.bytes.size() <= segment.memory_size);
  }
  if (const formats::Symbol* symbol = program.symbols.containing(program.entry)) {
    require(program.symbols.describe(program.entry).starts_with(symbol->name));
  }
}

}  // namespace edgevp::fuzz
