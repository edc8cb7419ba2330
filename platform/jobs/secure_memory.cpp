#include "platform/jobs/secure_memory.h"

#include "models/common/error.h"
#include "platform/devices/secure/setup.h"
#include "platform/host/table.h"
#include "platform/host/units.h"
#include "platform/jobs/device_support.h"
#include "sw/devices/secure/abi/memory.h"
#include "sw/plan/names.h"

namespace edgevp::jobs {
namespace {

using plan::LayerRange;

std::string spell_range(LayerRange layers) {
  return layers.count() == 1 ? std::to_string(layers.first)
                             : fmt::format("{}-{}", layers.first, layers.end - 1);
}

plan::SecureLayerBytes need_of(const plan::Network& network, std::uint32_t index, bool training) {
  return plan::secure_layer_bytes(network.layers[index], plan::layer_use(network, index, training));
}

/// Of equally long runs the latest, since the last layers give most away about the training data.
LayerRange longest_run_that_fits(const plan::Network& network, LayerRange within, bool training,
                                 std::uint64_t capacity) {
  LayerRange best;
  for (std::uint32_t first = within.first; first < within.end; ++first) {
    plan::SecureBudget budget;
    for (std::uint32_t index = first; index < within.end && budget.layer_bytes() <= capacity;
         ++index) {
      budget.add(network.layers[index], plan::layer_use(network, index, training));
      const LayerRange run{first, index + 1};
      if (run.count() >= best.count() &&
          budget.total_bytes(run.end == network.layer_count) <= capacity) {
        best = run;
      }
    }
  }
  return best;
}

/// Samples in one pass; zero if not even one fits.
std::uint32_t largest_batch_that_fits(plan::Network network, LayerRange layers, bool training,
                                      std::uint64_t capacity) {
  std::uint32_t fits = 0;
  for (std::uint32_t too_large = network.batch; too_large - fits > 1;) {
    network.batch = fits + (too_large - fits) / 2;
    (plan::secure_bytes(network, layers, training) <= capacity ? fits : too_large) = network.batch;
  }
  return fits;
}

std::string need_table(const plan::Network& network, LayerRange layers, bool training) {
  host::Table table({"layer", "type", "parameters", "momentum", "tensors", "total"});
  std::uint64_t shared = plan::secure_bytes(network, layers, training);
  for (std::uint32_t index = layers.first; index < layers.end; ++index) {
    const plan::SecureLayerBytes need = need_of(network, index, training);
    shared -= need.total();
    table.add({std::to_string(index), plan::name_of(network.layers[index].kind),
               host::show_bytes(need.parameters), host::show_bytes(need.momentum),
               host::show_bytes(need.tensors), host::show_bytes(need.total())});
  }
  table.add({"", "input, output and scratch", "", "", "", host::show_bytes(shared)});
  return table.text();
}

std::string remedies(const plan::Network& network, LayerRange layers, bool training,
                     std::uint64_t capacity) {
  const std::uint64_t needed = plan::secure_bytes(network, layers, training);
  const std::uint64_t unit = needed > 16 * abi::kMiB ? abi::kMiB : abi::kKiB;
  const std::uint64_t enough = (needed + unit - 1) / unit * unit;
  const LayerRange run = longest_run_that_fits(network, layers, training, capacity);
  const std::uint32_t batch = largest_batch_that_fits(network, layers, training, capacity);
  return fmt::format(
      "It would fit with --set secure.memory={}.\n{}\n{}",
      host::spell_quantity(static_cast<double>(enough), host::Dimension::size),
      run.count() == 0
          ? "Not one of these layers fits on its own."
          : fmt::format("The largest run of these layers that fits is --place {}=secure.",
                        spell_range(run)),
      batch == 0 ? "No batch is small enough."
                 : fmt::format("The largest batch that fits is {}{}.", batch * network.subdivisions,
                               network.subdivisions == 1
                                   ? ""
                                   : fmt::format(", in {} subdivisions", network.subdivisions)));
}

void prepare_secure_world(abi::job::Job& job, const soc::Parameters& parameters) {
  check_secure_memory(job.network,
                      *plan::first_run_on(job.network, job.placement, plan::Device::secure),
                      job.steps != 0, parameters);
}

const bool kSecureSupport = register_device_support(plan::Device::secure, prepare_secure_world);

}  // namespace

void check_secure_memory(const plan::Network& network, LayerRange layers, bool training,
                         const soc::Parameters& parameters) {
  const std::uint64_t capacity = soc::secure_layout(parameters).heap.size;
  const std::uint64_t needed = plan::secure_bytes(network, layers, training);
  if (needed > capacity) {
    throw InputError(
        "--place {}=secure needs {} of secure memory to {} with a batch of {}, and secure.memory "
        "is "
        "{}\n{}{}",
        spell_range(layers), host::show_bytes(needed), training ? "train" : "infer",
        network.samples_per_step(), parameters.at("secure.memory").get(),
        need_table(network, layers, training), remedies(network, layers, training, capacity));
  }
}

std::string describe_secure_memory(const plan::Network& network, const plan::Placement& placement,
                                   const soc::Parameters& parameters) {
  host::Table table({"layer", "type", "secure memory to train", "to infer"});
  for (std::uint32_t index = 0; index < network.layer_count; ++index) {
    table.add({std::to_string(index), plan::name_of(network.layers[index].kind),
               host::show_bytes(need_of(network, index, true).total()),
               host::show_bytes(need_of(network, index, false).total())});
  }
  const LayerRange layers = plan::first_run_on(network, placement, plan::Device::secure)
                                .value_or(LayerRange{0, network.layer_count});
  const std::uint64_t capacity = soc::secure_layout(parameters).heap.size;
  const std::uint64_t to_train = plan::secure_bytes(network, layers, true);
  const std::uint64_t to_infer = plan::secure_bytes(network, layers, false);
  std::string text = fmt::format(
      "\n{}\nWith its input, output and scratch, --place {}=secure needs {} ({} bytes) to train "
      "and "
      "{} to infer; secure.memory is {}.\n",
      table.text(), spell_range(layers), host::show_bytes(to_train), host::show_count(to_train),
      host::show_bytes(to_infer), parameters.at("secure.memory").get());
  if (to_train > capacity) {
    text +=
        fmt::format("That is too little to train. {}\n", remedies(network, layers, true, capacity));
  }
  return text;
}

}  // namespace edgevp::jobs
