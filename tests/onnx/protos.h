/// Makes and reads ONNX files for the tests.
#pragma once

#include <onnx/onnx_pb.h>

#include <string>
#include <string_view>

#include "tests/onnx/host_network.h"
#include "tests/support/files.h"

namespace edgevp::test {

/// From a graph in ONNX's text syntax. All its inputs but the first `inputs` become initializers,
/// with random values from 0.1 to 1.1.
onnx::ModelProto model_of(const std::string& graph, int opset = 17, int inputs = 1);

Floats floats_of(const onnx::TensorProto& tensor);
Floats initializer_of(const onnx::ModelProto& model, std::string_view name);
Floats random_floats(size_t count, uint32_t seed);

/// A model that has been through a file.
struct Imported {
  Imported(const onnx::ModelProto& proto, uint32_t batch)
      : model(folder.write("model.onnx", proto.SerializeAsString()), batch, notices) {}

  /// Each layer's, with spaces between them.
  std::string types() const;
  Floats predict(const Floats& samples) const;
  /// The file after a step of SGD, at a rate of one, on the mean squared error.
  onnx::ModelProto stepped(const Floats& samples, const Floats& truth) const;

  TempDir folder;
  formats::Notices notices;
  formats::OnnxModel model;
};

}  // namespace edgevp::test
