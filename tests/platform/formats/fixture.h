#pragma once

#include <gmock/gmock.h>
#include <zlib.h>

#include <string>
#include <vector>

#include "models/common/error.h"
#include "platform/formats/darknet/cfg.h"
#include "platform/formats/dataset.h"
#include "platform/host/files.h"
#include "platform/host/process.h"
#include "tests/support/files.h"

namespace edgevp::formats {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// The message with which `read` refuses its input.
template <typename Read>
std::string refusal(Read read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

class Formats : public testing::Test {
 protected:
  Cfg cfg(std::string_view text) { return read_cfg(dir.write("net.cfg", text), notices); }

  /// A network of one connected layer. `input` holds the [net] keys that give its shape.
  plan::Network network(std::string_view input, int outputs, std::string_view last = "softmax") {
    return cfg(fmt::format("[net]\n{}\n[connected]\noutput={}\n[{}]\n",
                           replaced(std::string(input), " ", "\n"), outputs, last))
        .network;
  }

  std::filesystem::path write_gzip(const std::string& name, std::string_view content) {
    std::filesystem::path path = dir.write(name, "");
    gzFile file = gzopen(path.c_str(), "wb");
    gzfwrite(content.data(), 1, content.size(), file);
    gzclose(file);
    return path;
  }

  /// Runs a program that must succeed, and returns its output.
  std::string run(std::vector<std::string> arguments) {
    const host::Captured result = host::capture({std::move(arguments), dir.path()});
    EXPECT_EQ(result.status, 0) << result.errors;
    return result.output;
  }

  std::string run_darknet(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), test::built_file("tests/platform/formats/darknet_loader"));
    return run(std::move(arguments));
  }

  test::TempDir dir;
  Notices notices;
};

}  // namespace edgevp::formats
