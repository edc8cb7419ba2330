#include "tests/fuzz/harness.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "models/common/error.h"
#include "tests/support/files.h"

namespace edgevp::fuzz {

std::filesystem::path write_file(const std::filesystem::path& name, std::string_view content) {
  static const test::TempDir kFolder;
  // Replacing a file is far quicker than truncating it, which makes ext4 flush.
  std::filesystem::remove(kFolder / name);
  return kFolder.write(name, content);
}

std::vector<std::string_view> split_files(std::string_view input, size_t count) {
  constexpr std::string_view kRule = "\n----\n";
  std::vector<std::string_view> files;
  while (files.size() + 1 < count) {
    files.push_back(input.substr(0, input.find(kRule)));
    input.remove_prefix(std::min(input.size(), files.back().size() + kRule.size()));
  }
  files.push_back(input);
  return files;
}

formats::Cfg make_cfg(std::string_view text) {
  formats::Notices notices;
  return formats::read_cfg(write_file("net.cfg", text), notices);
}

void load_and_check(const formats::DataRequest& request, const plan::Network& network,
                    const formats::Prior& prior) {
  const formats::Dataset data = formats::load_dataset(request, network, prior);
  const auto is_finite = [](float value) { return std::isfinite(value); };
  for (const formats::Split* split : {&data.train, &data.test}) {
    const size_t count = split->count;
    require(split->pixels.size() + split->features.size() == count * network.input.size());
    require(split->labels.size() == (data.is_regression() ? 0 : count));
    require(split->targets.size() == (data.is_regression() ? count * network.outputs() : 0));
    require(std::ranges::all_of(split->labels, [&](uint32_t label) {
      return label < network.outputs() + data.unseen_classes.size() || !data.is_scored;
    }));
    require(std::ranges::all_of(split->features, is_finite));
    require(std::ranges::all_of(split->targets, is_finite));
  }
}

void require(bool condition) {
  if (!condition) {
    std::abort();
  }
}

}  // namespace edgevp::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    edgevp::fuzz::read_input({data, size});
  } catch (const edgevp::InputError& refusal) {
    edgevp::fuzz::require(*refusal.what() != '\0');
  }
  return 0;
}

/// SystemC's library refers to this; libFuzzer's main never calls it.
extern "C" int sc_main(int /*argc*/, char** /*argv*/) {
  return 1;
}
