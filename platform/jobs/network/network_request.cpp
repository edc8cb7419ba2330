#include "platform/jobs/network/network_request.h"

#include <algorithm>

#include "models/common/error.h"
#include "platform/host/console.h"
#include "platform/host/units.h"
#include "platform/jobs/network/placement.h"
#include "sw/abi/job.h"
#include "sw/abi/memory_map.h"
#include "sw/plan/memory.h"
#include "sw/plan/parameters.h"

namespace edgevp::jobs {

void PlacedNetwork::set_batch(std::uint32_t samples_per_step) {
  if (samples_per_step % network.subdivisions != 0) {
    throw InputError("a batch of {} is not a multiple of the cfg's {} subdivisions",
                     samples_per_step, network.subdivisions);
  }
  network.batch = samples_per_step / network.subdivisions;
  check(plan::resolve(network));
}

void PlacedNetwork::place(const plan::Placement& devices) {
  placement = devices;
  check(soc::check_placement(network, placement));
}

PlacedNetwork read_network(const NetworkChoice& choice) {
  formats::Notices notices;
  PlacedNetwork placed{formats::read_cfg(choice.cfg, notices)};
  std::ranges::for_each(notices, host::notice);

  if (choice.batch) {
    placed.set_batch(*choice.batch);
  }
  placed.place(parse_placement(choice.places, placed.network));
  return placed;
}

std::uint64_t dram_bytes(const PlacedNetwork& placed, bool training) {
  const std::uint64_t parameters =
      plan::block_bytes(plan::parameter_count(placed.network) * sizeof(float));
  const std::uint64_t copies =
      1 + (training ? plan::state_arrays(placed.network.schedule.optimizer) : 0);
  return abi::job::kRegionsAddress - abi::map::kDram.base + parameters * copies +
         plan::heap_bytes(placed.network, placed.placement, training);
}

std::uint64_t check_fit(const PlacedNetwork& placed, bool training,
                        const soc::Parameters& parameters) {
  const soc::Parameter& dram_size = parameters.at("dram.size");
  std::uint64_t end = abi::map::kDram.base + static_cast<std::uint64_t>(dram_size.number());
  for (const plan::Device device : placed.devices()) {
    const soc::Assignment share = placed.share(device, training, parameters);
    soc::target_of(device).prepare(share);
    end -= soc::target_of(device).reserved_dram(share);
  }
  const std::uint64_t needed = dram_bytes(placed, training);
  if (needed > end - abi::map::kDram.base) {
    throw InputError(
        "{} is too big for the DRAM: with a batch of {} it needs {}, and dram.size is {}; raise "
        "that with --set, or lower the batch",
        placed.file, placed.network.batch, host::show_bytes(needed), dram_size.get());
  }
  return end;
}

}  // namespace edgevp::jobs
