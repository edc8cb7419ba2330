#include "tests/onnx/protos.h"

#include <onnx/defs/parser.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <stdexcept>

namespace edgevp::test {

onnx::ModelProto model_of(const std::string& graph, int opset, int inputs) {
  onnx::ModelProto model;
  const std::string text =
      "<ir_version: 8, opset_import: [\"\": " + std::to_string(opset) + "]> main " + graph;
  if (const auto status = onnx::OnnxParser::Parse(model, text.c_str()); !status.IsOK()) {
    throw std::logic_error(status.ErrorMessage());
  }
  auto& given = *model.mutable_graph()->mutable_input();
  for (; given.size() > inputs; given.RemoveLast()) {
    onnx::TensorProto& tensor = *model.mutable_graph()->add_initializer();
    tensor.set_name(given.rbegin()->name());
    tensor.set_data_type(onnx::TensorProto::FLOAT);
    size_t count = 1;
    for (const auto& dim : given.rbegin()->type().tensor_type().shape().dim()) {
      tensor.add_dims(dim.dim_value());
      count *= dim.dim_value();
    }
    for (const float value : random_floats(count, given.size())) {
      tensor.add_float_data(value / 2 + 0.6F);
    }
  }
  return model;
}

Floats floats_of(const onnx::TensorProto& tensor) {
  const std::string& bytes = tensor.raw_data();
  const auto convert = [&]<typename Stored>(Stored value) {
    Floats values;
    for (size_t at = 0; at < bytes.size(); at += sizeof value) {
      std::memcpy(&value, bytes.data() + at, sizeof value);
      values.push_back(static_cast<float>(value));
    }
    return values;
  };
  switch (tensor.data_type()) {
    case onnx::TensorProto::FLOAT:
      return bytes.empty() ? Floats(tensor.float_data().begin(), tensor.float_data().end())
                           : convert(0.F);
    case onnx::TensorProto::DOUBLE:
      return convert(0.0);
    case onnx::TensorProto::INT64:
      return convert(int64_t{});
    case onnx::TensorProto::INT32:
      return convert(int32_t{});
    case onnx::TensorProto::BOOL:
      return convert(uint8_t{});
    default:
      return {};
  }
}

Floats initializer_of(const onnx::ModelProto& model, std::string_view name) {
  for (const onnx::TensorProto& tensor : model.graph().initializer()) {
    if (tensor.name() == name) {
      return floats_of(tensor);
    }
  }
  throw std::logic_error("no initializer " + std::string(name));
}

Floats random_floats(size_t count, uint32_t seed) {
  std::mt19937 random(seed);
  Floats values(count);
  std::ranges::generate(values, [&] { return static_cast<float>(random() % 2001) / 1000 - 1; });
  return values;
}

std::string Imported::types() const {
  std::string all;
  for (const formats::OnnxLayer& layer : model.layers) {
    all += (all.empty() ? "" : " ") + layer.type;
  }
  return all;
}

Floats Imported::predict(const Floats& samples) const {
  return HostNetwork(model, HostNetwork::Loss::squared_error).predict(samples);
}

onnx::ModelProto Imported::stepped(const Floats& samples, const Floats& truth) const {
  HostNetwork network(model, HostNetwork::Loss::squared_error);
  network.step(samples, truth, 1);
  onnx::ModelProto result;
  result.ParseFromString(model.encode(network.parameters()));
  return result;
}

}  // namespace edgevp::test
