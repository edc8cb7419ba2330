// Makes the mistake that its argument names, and prints what the hardware then does.

#include <array>
#include <cmath>
#include <cstdio>
#include <string_view>

#include "sw/devices/gradient/driver.h"

using namespace edgevp;
using drivers::Dma;

constexpr abi::gradient::Shape kShape;
constexpr std::uint64_t kPatienceMicroseconds = 1500;
alignas(64) std::array<float, 4096> words;
Dma::Descriptor unfinished_frame;

void send(Dma& dma, std::string_view mistake) {
  const auto bytes = std::as_bytes(std::span(words));
  if (mistake == "no-tlast") {
    unfinished_frame = {.buffer = drivers::bus_address(words.data()),
                        .control = abi::dma::descriptor::kStartOfFrame | kShape.packet_bytes()};
    dma.send(std::span(&unfinished_frame, 1));
  } else if (mistake == "wide") {
    dma.send(bytes);
  } else if (mistake == "misaligned") {
    dma.send(bytes.subspan(2, kShape.packet_bytes()));
  } else {
    const int extra = mistake == "short" ? -4 : mistake == "long" ? 4 : 0;
    dma.send(bytes.first(kShape.packet_bytes() + extra));
  }
}

int main(int /*argc*/, char** argv) {
  const std::string_view mistake = argv[1];
  words[kShape.predictions(0)] = 1;
  words[kShape.features(0)] = mistake == "nan" ? NAN : mistake == "wrap" ? 65536 + 32 : 64;

  drivers::GradientBlock block;
  Dma dma;
  if (!block.reset()) {
    return 1;
  }
  send(dma, mistake);
  if (mistake != "early") {
    if (const char* problem = block.wait(kPatienceMicroseconds)) {
      std::puts(problem);
      return 0;
    }
  }
  std::printf("%g\n", block.result(kShape.weight(0, 0)));
}
