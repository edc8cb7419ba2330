#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "sw/devices/secure/abi/secure_messages.h"
#include "sw/plan/network.h"

namespace edgevp::tee_client {

using abi::secure::Command;
using abi::secure::Message;
using abi::secure::Status;

/// The normal world's end of the protocol. Each call sends one command, in as many fragments as it
/// takes, and stops at the first that is refused. Tensors have Darknet's layout, except in the
/// commands for graphs.
class Client {
 public:
  using Transport = Status (*)(Message& message);
  using Floats = std::span<float>;
  using ConstFloats = std::span<const float>;

  /// `layer` counts from the first secure one after MAKE_NETWORK; plan/parameter_arrays.h has the
  /// letters.
  struct Array {
    std::uint32_t layer;
    char letter;
    std::uint32_t floats;
  };

  constexpr Client(Message& message, Transport transport)
      : message_(message), transport_(transport) {}

  /// Sends a command that has only fixed fields, and perhaps a name after them.
  template <typename Fields>
  Status send(Command command, const Fields& fields, std::string_view name = {}) {
    put(0, fields);
    put_name(sizeof fields, name);
    return call(command);
  }

  /// The fields of the last answer.
  template <typename Fields>
  Fields answer() const {
    Fields fields;
    std::memcpy(&fields, message_.payload, sizeof fields);
    return fields;
  }

  Status reset() { return call(Command::reset); }
  /// Sends the MAKE command of a resolved layer, after its rate if that is not 1.
  Status make_layer(const plan::Layer& layer, std::uint32_t batch);

  /// Leaves no copy of the values in the message.
  Status load_plain(const Array& array, const float* values, bool transposed = false);
  // The sealed form of an array has abi::sealed::bytes_for(array.floats) bytes.
  Status load_sealed(const Array& array, const std::byte* chunks);
  Status save_sealed(const Array& array, std::byte* chunks);

  Status send_truth(ConstFloats truth);
  Status forward(ConstFloats input, bool training);
  /// For FORWARD_BACK, BACKWARD_BACK_ADD and OUTPUT_RETURN.
  Status fetch(Command command, Floats tensor);
  // The secure side keeps its own input and output, so these three may leave them empty.
  Status send_delta(ConstFloats delta, ConstFloats output = {});
  Status backward(ConstFloats input = {});
  Status fetch_input_delta(Floats delta, Floats input = {});
  Status add_error(std::uint32_t samples, ConstFloats scales);

  // The commands for graphs.
  Status add_layer(const plan::Layer& layer, bool is_secure);
  Status put_tensor(const abi::secure::TensorName& name, ConstFloats tensor);
  /// `take` copies or adds each fragment to its place in `tensor`.
  using Take = void (*)(float* to, const float* from, std::size_t count);
  Status get_tensor(const abi::secure::TensorName& name, Floats tensor, Take take);

 private:
  template <typename Fields>
  void put(std::size_t position, const Fields& fields) {
    std::memcpy(message_.payload + position, &fields, sizeof fields);
  }

  void put_name(std::size_t position, std::string_view name);
  /// Fills a buffer with a fragment of `whole`, or leaves it empty if that is.
  void put_buffer(std::size_t position, std::span<const std::byte> whole, std::size_t offset,
                  std::size_t bytes);
  void take_buffer(std::size_t position, std::span<std::byte> whole, std::size_t offset,
                   std::size_t bytes) const;
  Status call(Command command, std::uint32_t offset = 0, std::uint32_t total = 0);
  Status load(const Array& array, std::span<const std::byte> bytes, bool transposed);

  /// Calls `before` and `after` with the offset and length of each fragment. There is at least one.
  template <typename Before, typename After>
  Status in_fragments(Command command, std::size_t total, std::size_t capacity, Before before,
                      After after);

  Message& message_;
  Transport transport_;
};

/// Hands a message to the secure world of the board.
Status invoke(Message& message);

}  // namespace edgevp::tee_client
