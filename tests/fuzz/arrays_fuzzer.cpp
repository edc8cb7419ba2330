#include "tests/fuzz/harness.h"

namespace edgevp::fuzz {

/// The input holds an .npz file, or the .npy files of the inputs and of their truth.
void read_input(std::string_view input) {
  static const std::vector<formats::Cfg> kNetworks = {
      make_cfg("[net]\nchannels=2\nheight=1\nwidth=2\n[conn]\noutput=2\n[softmax]\n"),
      make_cfg("[net]\ninputs=4\n[conn]\noutput=4\n[cost]\n")};
  const std::vector<std::string_view> files = split_files(input, 2);
  std::filesystem::path source = write_file(input.starts_with("PK") ? "set.npz" : "x.npy",
                                            input.starts_with("PK") ? input : files[0]);
  if (source.extension() == ".npy" && !files[1].empty()) {
    source = write_file("y.npy", files[1]).parent_path();
  }
  for (const formats::Cfg& cfg : kNetworks) {
    load_and_check({.source = source, .max_bytes = 1 << 24}, cfg.network);
  }
}

}  // namespace edgevp::fuzz
