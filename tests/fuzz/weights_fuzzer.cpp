#include "platform/formats/darknet/weights.h"
#include "tests/fuzz/harness.h"

namespace edgevp::fuzz {

/// Whatever is accepted must be written and read back unchanged.
void read_input(std::string_view input) {
  static const std::vector<formats::Cfg> kNetworks = {
      make_cfg("[net]\ninputs=2\n[conn]\noutput=2\n[conn]\n"),
      make_cfg("[net]\ninputs=2\n[conv]\nfilters=2\nflipped=1\nbatch_normalize=1\n"),
      make_cfg(
          "[net]\ninputs=1\n[conn]\nbatch_normalize=1\ndontloadscales=1\n[conn]\ndontload=1\n"),
      make_cfg("[net]\ninputs=1\n[softmax]\n")};
  if (input.empty()) {
    return;
  }
  const formats::Cfg& cfg = kNetworks[static_cast<uint8_t>(input[0]) % kNetworks.size()];
  formats::Notices notices;
  const formats::Weights first = formats::read_weights(write_file("a.weights", input.substr(1)),
                                                       cfg, formats::WeightsUse::training, notices);
  const std::string saved =
      formats::encode_weights(cfg.network, first.parameters, first.images_seen);
  try {
    const formats::Weights second = formats::read_weights(write_file("b.weights", saved), cfg,
                                                          formats::WeightsUse::evaluation, notices);
    require(second.parameters == first.parameters && second.images_seen == first.images_seen);
  } catch (const std::exception&) {
    require(false);
  }
}

}  // namespace edgevp::fuzz
