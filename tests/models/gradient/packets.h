/// Packets for the gradient block, and what it must make of them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "sw/devices/gradient/registers.h"

namespace edgevp::gradient {

using Packet = std::vector<std::uint32_t>;

inline std::uint32_t bits(float value) {
  return std::bit_cast<std::uint32_t>(value);
}

/// Each packet draws from its own mix of ordinary values and those at the arithmetic's edges.
inline Packet random_packet(const abi::gradient::Shape& shape, std::mt19937& random) {
  constexpr float kEdges[] = {
      0,     1,     0x1p-16F, 0x1p-17F, 0x1p-140F, 1 - 0x1p-16F, 1 + 0x1p-16F,
      16384, 32768, 65536,    0x1p38F,  0x1p39F,   INFINITY,     NAN};
  const unsigned kinds = 1 + random() % 4;
  Packet packet(shape.packet_words());
  for (std::uint32_t& word : packet) {
    const float unit = static_cast<float>(random() % (1 << 24)) / (1 << 24);
    const std::uint32_t choices[] = {
        bits(unit), bits(std::ldexp(unit, static_cast<int>(random() % 64) - 22)),
        bits(kEdges[random() % std::size(kEdges)]), static_cast<std::uint32_t>(random())};
    word = choices[random() % kinds];
    word ^= random() << 31;
  }
  return packet;
}

/// The rules of docs/gradient.md, in floating point wide enough to be exact.
inline Packet reference_results(const abi::gradient::Shape& shape, const Packet& packet) {
  using Real = long double;
  const auto fit = [](Real value) {
    const Real steps = std::fmod(std::floor(value * 65536), 0x1p32L);
    return (steps - 0x1p32L * std::floor((steps + 0x1p31L) / 0x1p32L)) / 65536;
  };
  const auto word = [&](std::uint32_t index) {
    const auto value = std::bit_cast<float>(packet[index]);
    return std::isfinite(value) ? fit(value) : 0;
  };
  Packet results;
  for (std::uint32_t output = 0; output < shape.outputs; ++output) {
    for (std::uint32_t column = 0; column <= shape.inputs; ++column) {
      Real sum = 0;
      for (std::uint32_t sample = 0; sample < shape.batch; ++sample) {
        const Real error =
            fit(word(shape.predictions(output) + sample) - word(shape.targets(output) + sample));
        const Real magnitude = fit(std::abs(error));
        const Real term = fit((magnitude < 1 ? error : error / magnitude) / shape.batch);
        sum += column == 0 ? term : fit(term * word(shape.features(column - 1) + sample));
      }
      results.push_back(bits(static_cast<float>(fit(sum)) + 0.0F));
    }
  }
  return results;
}

}  // namespace edgevp::gradient
