// The small languages of the command line: quantities, layer lists, placements and sweep axes.

#include "platform/explore/axis.h"
#include "platform/jobs/network/placement.h"
#include "tests/fuzz/harness.h"

namespace edgevp::fuzz {

void read_input(std::string_view input) {
  static const plan::Network kNetwork =
      make_cfg("[net]\ninputs=4\n[connected]\noutput=3\n[connected]\noutput=2\n[softmax]\n")
          .network;
  if (input.starts_with('@')) {
    const plan::Placement placement =
        jobs::parse_placement({std::string(input.substr(1))}, kNetwork);
    require(jobs::parse_placement(jobs::spell_placement(placement, kNetwork), kNetwork) ==
            placement);
    return;
  }
  require(!explore::Axis(input, kNetwork, {}).values().empty());
}

}  // namespace edgevp::fuzz
