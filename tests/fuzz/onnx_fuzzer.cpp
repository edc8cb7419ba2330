#include <onnx/onnx_pb.h>

#include <cstring>
#include <random>

#include "platform/formats/onnx/model.h"
#include "platform/formats/onnx/operators.h"
#include "tests/fuzz/harness.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

namespace edgevp::fuzz {
namespace {

/// Changes one node or tensor. Most changes of a byte would only break the protobuf.
void mutate(onnx::GraphProto& graph, std::minstd_rand& random) {
  const auto any = [&](auto& list) -> auto& {
    return *std::next(list.begin(), random() % list.size());
  };
  const auto number = [&]() -> int64_t {
    static constexpr std::array<int64_t, 6> kEdges{4096,      1 << 15,   1 << 30,
                                                   INT32_MIN, INT64_MAX, INT64_MIN};
    return random() % 8 == 0 ? any(kEdges) : static_cast<int64_t>(random() % 8) - 2;
  };
  const auto change = [&](auto& numbers) {
    numbers.empty() || random() % 4 == 0 ? numbers.Add(number())
    : random() % 4 == 0                  ? numbers.RemoveLast()
                                         : void(any(numbers) = number());
  };
  onnx::NodeProto& node = any(*graph.mutable_node());
  const onnx::NodeProto& other = any(graph.node());
  onnx::AttributeProto unused;
  onnx::AttributeProto& attribute =
      node.attribute().empty() ? unused : any(*node.mutable_attribute());
  auto& dims = *graph.mutable_input(0)
                    ->mutable_type()
                    ->mutable_tensor_type()
                    ->mutable_shape()
                    ->mutable_dim();
  switch (random() % 6) {
    case 0:
      return node.set_op_type(any(formats::importer::all_operators()).first);
    case 1:
      if (!other.output().empty()) {
        (node.input().empty() || random() % 4 == 0 ? *node.add_input()
                                                   : any(*node.mutable_input())) =
            any(other.output());
      }
      return;
    case 2:
      return (dims.empty() || random() % 4 == 0 ? *dims.Add() : any(dims)).set_dim_value(number());
    default:
      if (attribute.t().data_type() == onnx::TensorProto::INT64 &&
          attribute.t().raw_data().size() >= 8) {
        std::string& bytes = *attribute.mutable_t()->mutable_raw_data();
        const int64_t value = number();
        std::memcpy(&bytes[random() % (bytes.size() / 8) * 8], &value, 8);
      } else {
        attribute.has_i() ? attribute.set_i(number()) : change(*attribute.mutable_ints());
      }
  }
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  onnx::ModelProto model;
  if (random() % 4 != 0 && model.ParseFromArray(data, size) && !model.graph().node().empty() &&
      !model.graph().input().empty()) {
    mutate(*model.mutable_graph(), random);
    if (model.SerializeToArray(data, room)) {
      return model.ByteSizeLong();
    }
  }
  return LLVMFuzzerMutate(data, size, room);
}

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
