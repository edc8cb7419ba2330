// Branchy integer work without vectors: it sorts, searches and follows Collatz sequences, ROUNDS
// times, and prints a checksum.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>

namespace {

std::array<std::uint32_t, 50'000> keys;
std::uint64_t state = 1;

std::uint32_t next_key() {
  state = state * 6364136223846793005 + 1;
  return state >> 44;
}

unsigned collatz_steps(std::uint64_t value) {
  unsigned steps = 0;
  for (; value > 1; ++steps) {
    value = value % 2 == 0 ? value / 2 : 3 * value + 1;
  }
  return steps;
}

}  // namespace

int main() {
  unsigned checksum = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    std::ranges::generate(keys, next_key);
    std::ranges::sort(keys);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const std::uint32_t key = next_key();
      checksum = 31 * checksum + (std::ranges::binary_search(keys, key) ? collatz_steps(key) : 1);
    }
  }
  std::printf("%u\n", checksum);
}
