#include "platform/jobs/network/network_request.h"

#include <algorithm>

#include "models/common/error.h"
#include "platform/devices/secure/setup.h"
#include "platform/host/console.h"
#include "platform/host/units.h"
#include "platform/jobs/device_support.h"
#include "platform/jobs/network/placement.h"
#include "platform/jobs/secure_memory.h"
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
  check(plan::check_placement(network, placement));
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
  return abi::job::kRegionsAddress - abi::map::kDram.base + parameters * (training ? 2 : 1) +
         plan::heap_bytes(placed.network, placed.placement, training);
}

std::uint64_t check_fit(const PlacedNetwork& placed, bool training,
                        const soc::Parameters& parameters) {
  const soc::Parameter& dram_size = parameters.at("dram.size");
  std::uint64_t end = abi::map::kDram.base + static_cast<std::uint64_t>(dram_size.number());
  if (const auto secure =
          plan::first_run_on(placed.network, placed.placement, plan::Device::secure)) {
    check_secure_memory(placed.network, *secure, training, parameters);
    end = soc::secure_layout(parameters).normal_dram.end();
  }
  const std::uint64_t needed = dram_bytes(placed, training);
  if (needed > end - abi::map::kDram.base) {
    throw InputError(
        "{} is too big for the DRAM: with a batch of {} it needs {}, and dram.size is {}; raise "
        "that with --set, or lower the batch",
        placed.file, placed.network.batch, host::show_bytes(needed), dram_size.get());
  }

  abi::job::Job trial{
      .steps = training ? 1U : 0U, .placement = placed.placement, .network = placed.network};
  prepare_devices(trial, parameters);
  return end;
}

}  // namespace edgevp::jobs
