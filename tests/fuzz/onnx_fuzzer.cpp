#include <cstring>

#include "platform/formats/onnx/model.h"
#include "tests/fuzz/harness.h"

namespace edgevp::fuzz {

/// Whatever is accepted must be written and read back with the same parameters.
void read_input(std::string_view input) {
  const std::vector<std::string_view> files = split_files(input, 2);
  write_file("data", files[1]);
  formats::Notices notices;
  const formats::OnnxModel first(write_file("a.onnx", files[0]), 3, notices);
  try {
    const formats::OnnxModel second(write_file("b.onnx", first.encode(first.parameters)), 3,
                                    notices);
    require(
        second.parameters.size() == first.parameters.size() &&
        (first.parameters.empty() || std::memcmp(second.parameters.data(), first.parameters.data(),
                                                 first.parameters.size() * sizeof(float)) == 0));
  } catch (const std::exception&) {
    require(false);
  }
}

}  // namespace edgevp::fuzz
