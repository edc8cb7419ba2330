// Sends each packet of packets.bin through the DMA, and writes the block's answers to results.bin.

#include <cstdio>
#include <vector>

#include "sw/devices/gradient/driver.h"

int main() {
  edgevp::drivers::GradientBlock block;
  std::FILE* packets = std::fopen("packets.bin", "rb");
  std::FILE* results = std::fopen("results.bin", "wb");
  if (packets == nullptr || results == nullptr || !block.reset()) {
    return 1;
  }
  std::vector<float> packet(block.shape().packet_words());
  while (std::fread(packet.data(), sizeof(float), packet.size(), packets) == packet.size()) {
    block.start(packet);
    if (const char* problem = block.wait()) {
      std::puts(problem);
      return 1;
    }
    for (std::uint32_t index = 0; index < block.shape().results(); ++index) {
      const float result = block.result(index);
      std::fwrite(&result, sizeof(result), 1, results);
    }
  }
  return std::fclose(results);
}
