// Multiplies two matrices on the FP16 engine through its driver, and checks the product.

#include <cstdio>

#include "sw/devices/fp16/driver/program.h"
#include "sw/drivers/timer.h"

namespace {

using namespace edgevp::abi::fp16;
using namespace edgevp::drivers;

constexpr int kSize = 64;

// A device's buffers get cache lines of their own.
alignas(64) __fp16 a[kSize][kSize];
alignas(64) __fp16 b[kSize][kSize];
alignas(64) float product[kSize][kSize];

/// Small whole numbers, so that every sum is exact.
void fill_operands() {
  for (int row = 0; row < kSize; ++row) {
    for (int column = 0; column < kSize; ++column) {
      a[row][column] = (row + 2 * column) % 7 - 3;
      b[row][column] = (3 * row + column) % 5 - 2;
    }
  }
}

int count_wrong_elements() {
  int wrong = 0;
  for (int row = 0; row < kSize; ++row) {
    for (int column = 0; column < kSize; ++column) {
      float sum = 0;
      for (int k = 0; k < kSize; ++k) {
        sum += a[row][k] * b[k][column];
      }
      wrong += sum != product[row][column];
    }
  }
  return wrong;
}

}  // namespace

int main() {
  fill_operands();

  // The driver cleans and invalidates the caches for the buffers that it is told of.
  const fp16::Engine engine;
  fp16::Program::Slot slots[1];
  fp16::Program program(engine, slots);
  program.add_input(a, sizeof a);
  program.add_input(b, sizeof b);
  program.add_output(product, sizeof product);
  program.add({.opcode = Opcode::multiply,
               .m = kSize,
               .n = kSize,
               .k = kSize,
               .a = {.address = bus_address(a), .type = Type::fp16},
               .b = {.address = bus_address(b), .type = Type::fp16},
               .c = {.address = bus_address(product), .type = Type::fp32}});

  const auto start = timer::nanoseconds();
  if (const Error error = program.dispatch().error; error != Error::none) {
    std::printf("the engine refused: %s\n", describe(error));
    return 1;
  }
  const auto middle = timer::nanoseconds();
  const int wrong = count_wrong_elements();
  std::printf("%d wrong; the engine took %lu ns and the core's check %lu ns\n", wrong,
              middle - start, timer::nanoseconds() - middle);
  return wrong == 0 ? 0 : 1;
}
