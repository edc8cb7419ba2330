#pragma once

#include <cstdint>

/// The gradient block's stream layout and AXI-Lite registers.
namespace edgevp::abi::gradient {

/// The sizes that a block was built for. No register reports them.
struct Shape {
  std::uint32_t batch = 32;  ///< A power of two.
  std::uint32_t inputs = 7;
  std::uint32_t outputs = 2;

  /// A packet is rows of `batch` float32 words. These give the index of a row's first word.
  constexpr std::uint32_t predictions(std::uint32_t output) const { return batch * output; }
  constexpr std::uint32_t targets(std::uint32_t output) const { return batch * (outputs + output); }
  constexpr std::uint32_t features(std::uint32_t input) const {
    return batch * (2 * outputs + input);
  }
  constexpr std::uint32_t packet_words() const { return features(inputs); }
  constexpr std::uint32_t packet_bytes() const { return packet_words() * sizeof(float); }

  /// Results are numbered output by output: the bias, then a weight for each input.
  constexpr std::uint32_t bias(std::uint32_t output) const { return output * (inputs + 1); }
  constexpr std::uint32_t weight(std::uint32_t output, std::uint32_t input) const {
    return bias(output) + 1 + input;
  }
  constexpr std::uint32_t results() const { return bias(outputs); }

  constexpr bool operator==(const Shape&) const = default;
};

inline constexpr std::uint32_t kMaxPacketBytes = 256 * 1024;

/// The words of a job's device settings that hold the shape.
enum Setting { batch_setting, inputs_setting, outputs_setting };

inline constexpr std::uint32_t kFirstResult = 0x10;
inline constexpr std::uint32_t kResultStride = 8;

/// A result as float32. It holds until the next batch replaces it.
constexpr std::uint32_t data_offset(std::uint32_t result) {
  return kFirstResult + kResultStride * result;
}

/// A result's flag, which a new value sets and a read of the flag clears.
constexpr std::uint32_t valid_offset(std::uint32_t result) {
  return data_offset(result) + 4;
}
inline constexpr std::uint32_t kValid = 1U << 0;

}  // namespace edgevp::abi::gradient
