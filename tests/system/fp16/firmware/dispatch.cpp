// Uses the FP16 driver as an application would, and prints what the engine gave.

#include <stdio.h>

#include <algorithm>

#include "sw/devices/fp16/driver/program.h"

namespace {

using namespace edgevp::abi::fp16;
using edgevp::drivers::bus_address;
using edgevp::drivers::fp16::Engine;
using edgevp::drivers::fp16::Program;

alignas(64) std::byte scratch[1024];

/// A connected layer, prepared once and dispatched on two inputs.
void connected_layer(const Engine& engine) {
  alignas(64) static float input[2];
  alignas(64) static uint16_t half_input[32];
  alignas(64) static float output[2];
  static const uint16_t weights[2][2] = {{0x3C00, 0x4000}, {0xBC00, 0x3800}};  // 1, 2; -1, 0.5
  const Tensor halves{.address = bus_address(half_input), .type = Type::fp16};

  Program::Slot slots[2];
  Program program(engine, slots);
  program.add_input(input, sizeof input);
  program.add_output(output, sizeof output);
  program.add({.opcode = Opcode::convert,
               .m = 1,
               .n = 2,
               .a = {.address = bus_address(input), .type = Type::fp32},
               .c = halves});
  program.add(
      {.opcode = Opcode::multiply,
       .activation = Activation::relu,
       .m = 1,
       .n = 2,
       .k = 2,
       .a = halves,
       .b = {.address = bus_address(weights), .type = Type::fp16, .layout = Layout::columns},
       .c = {.address = bus_address(output), .type = Type::fp32}});
  for (const float second : {1.0F, 10.0F}) {
    input[0] = 3;
    input[1] = second;
    program.dispatch();
    printf("connected %g %g\n", output[0], output[1]);
  }
}

void windows_of_real_sizes(const Engine& engine) {
  static const uint16_t images[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  static const RealSize sizes[] = {{2, 3}, {2, 2}};
  alignas(64) static uint16_t sequence[4 * 4];
  alignas(64) static uint32_t offsets[3];

  Program::Slot slots[1];
  Program program(engine, slots);
  program.add_output(sequence, sizeof sequence);
  program.add_output(offsets, sizeof offsets);
  program.add(
      {.opcode = Opcode::im2sequence,
       .m = 4,
       .n = 4,
       .a = {.address = bus_address(images), .type = Type::fp16, .layout = Layout::window_rows},
       .c = {.address = bus_address(sequence), .type = Type::fp16},
       .windows = {2, 2, 3, 1, 2, 2},
       .real_sizes = bus_address(sizes),
       .offsets = bus_address(offsets)});
  program.dispatch(scratch);
  printf("offsets %u %u %u, rows", offsets[0], offsets[1], offsets[2]);
  std::for_each_n(sequence, 4 * offsets[2], [](unsigned bits) { printf(" %u", bits); });
  printf("\n");
}

void mistake(const Engine& engine, const Descriptor& descriptor) {
  Program::Slot slots[1];
  Program program(engine, slots);
  program.add(descriptor);
  printf("%s\n", describe(program.dispatch(scratch).error));
}

}  // namespace

int main() {
  const Engine engine;
  const Tensor unmapped{.address = 0x2000'0000, .type = Type::fp16};
  mistake(engine, {.opcode = Opcode::convert, .m = 1, .n = 1, .a = unmapped, .c = unmapped});
  mistake(engine, {.opcode = Opcode::convert,
                   .a = {.type = Type::fp16, .layout = Layout::columns},
                   .c = unmapped});
  connected_layer(engine);
  windows_of_real_sizes(engine);
}
