// Maintains the caches by hand around one conversion, but for the step that its argument names.

#include <stdio.h>
#include <string.h>

#include "sw/devices/fp16/driver/engine.h"
#include "sw/drivers/cache.h"

namespace {

using namespace edgevp::abi::fp16;
using namespace edgevp::drivers;

alignas(64) float input[16];
alignas(64) uint16_t output[32];
Descriptor conversion;

}  // namespace

int main(int argc, char** argv) {
  const auto remembers = [&](const char* step) { return argc < 2 || strcmp(argv[1], step) != 0; };
  const fp16::Engine engine;
  conversion = {.opcode = Opcode::convert,
                .m = 1,
                .n = 16,
                .a = {.address = bus_address(input), .type = Type::fp32},
                .c = {.address = bus_address(output), .type = Type::fp16}};
  cache::clean(&conversion, sizeof conversion);

  input[0] = 1;
  if (remembers("clean")) {
    cache::clean(input, sizeof input);
  }
  printf("before %#x\n", *static_cast<volatile uint16_t*>(output));
  engine.run(&conversion);
  if (remembers("invalidate")) {
    cache::invalidate(output, sizeof output);
  }
  printf("after %#x\n", output[0]);
}
