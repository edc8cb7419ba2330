#include "platform/devices/pim/jobs/compile_dpu.h"

#include <algorithm>
#include <filesystem>

#include "models/common/error.h"
#include "platform/host/install.h"
#include "platform/host/process.h"

namespace edgevp::jobs {

int compile_dpu(const std::vector<std::string>& arguments) {
  const std::filesystem::path compiler = host::share_dir() / "sdk/dpu/dpu-clang";
  if (!exists(compiler)) {
    throw InputError("there is no SDK for kernels in {}", compiler.parent_path().string());
  }
  if (arguments.empty()) {
    throw InputError("no C source was given");
  }

  const auto flag = std::ranges::find(arguments, "-o");
  const std::string* output = arguments.end() - flag > 1 ? &flag[1] : nullptr;
  for (const std::string& word : arguments) {
    if (&word == output || word.starts_with('-') || !word.ends_with(".c")) {
      continue;
    }
    if (!std::filesystem::exists(word)) {
      throw InputError("{}: no such file", word);
    }
    if (std::error_code absent;
        output != nullptr && std::filesystem::equivalent(word, *output, absent)) {
      throw InputError("the output would overwrite the source {}", word);
    }
  }

  std::vector<std::string> command{compiler};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return host::Process({.arguments = std::move(command)}).wait().status;
}

}  // namespace edgevp::jobs
