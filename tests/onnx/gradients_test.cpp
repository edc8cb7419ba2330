// Each operator's output and gradients against PyTorch's, which make_gradients.py recorded.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>

#include "models/common/error.h"
#include "platform/formats/input_file.h"
#include "tests/onnx/protos.h"

namespace edgevp::test {
namespace {

void check_gradients(const onnx::ModelProto& recorded) try {
  const auto near = [](const Floats& expected) {
    return testing::Pointwise(testing::FloatNear(2e-5F), expected);
  };
  const auto& tensors = recorded.graph().initializer();
  const Imported imported(recorded,
                          std::ranges::find(tensors, "samples", &onnx::TensorProto::name)->dims(0));
  const Floats samples = initializer_of(recorded, "samples");
  EXPECT_EQ(imported.model.network.mixes_samples != 0, recorded.doc_string().starts_with("mixed"));
  EXPECT_THAT(imported.predict(samples), near(initializer_of(recorded, "output")));

  const onnx::ModelProto after = imported.stepped(samples, initializer_of(recorded, "truth"));
  const std::string prefix = "after ";
  for (const onnx::TensorProto& tensor : tensors) {
    if (tensor.name().starts_with(prefix)) {
      EXPECT_THAT(initializer_of(after, tensor.name().substr(prefix.size())),
                  near(floats_of(tensor)))
          << tensor.name();
    }
  }
} catch (const InputError& error) {
  ADD_FAILURE() << error.what();
}

TEST(OnnxGradients, AgreeWithPyTorchs) {
  const std::string records =
      formats::read_whole_file(source_file("tests/onnx/gradients.gz"), formats::kGibibyte);
  int count = 0;
  for (uint32_t at = 0, size = 0; at < records.size(); at += sizeof size + size, ++count) {
    std::memcpy(&size, records.data() + at, sizeof size);
    onnx::ModelProto recorded;
    ASSERT_TRUE(recorded.ParseFromString(records.substr(at + sizeof size, size)));
    SCOPED_TRACE(recorded.doc_string());
    check_gradients(recorded);
  }
  EXPECT_EQ(count, 192);
}

}  // namespace
}  // namespace edgevp::test
