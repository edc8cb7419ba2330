#include "platform/formats/data_sources.h"
#include "tests/fuzz/harness.h"

namespace edgevp::fuzz {

/// The input holds the file beside the weights, then a table.
void read_input(std::string_view input) {
  static const std::vector<formats::Cfg> kNetworks = {
      make_cfg("[net]\ninputs=2\n[conn]\noutput=2\n[softmax]\n"),
      make_cfg("[net]\ninputs=2\n[conn]\noutput=1\n[cost]\n")};
  const std::vector<std::string_view> files = split_files(input, 2);
  const std::filesystem::path weights = write_file("final.weights", "");
  write_file(formats::meaning_file(weights.filename()), files[0]);
  const formats::DataRequest request{.source = write_file("table.csv", files[1]),
                                     .max_train = input.size() % 4 < 2 ? 0 : formats::kAllSamples};
  if (!formats::is_darknet_data_file(request.source)) {
    load_and_check(request, kNetworks[input.size() % 2].network, formats::read_prior(weights));
  }
}

}  // namespace edgevp::fuzz
