#include "platform/devices/secure/memory.h"

#include <memory>

#include "models/common/error.h"
#include "platform/devices/secure/edge.h"
#include "platform/devices/secure/setup.h"
#include "platform/host/table.h"
#include "platform/host/units.h"
#include "sw/devices/secure/abi/memory.h"
#include "sw/plan/names.h"

namespace edgevp::soc {
namespace {

using abi::secure::layer_need;
using plan::LayerSet;

std::uint64_t bytes_of(const plan::Network& network, const LayerSet& part, bool training) {
  return abi::secure::part_need(network, part, training).total();
}

/// Of equally long runs the latest, since the last layers give most away about the training data.
LayerSet longest_run_that_fits(const plan::Network& network, const LayerSet& within, bool training,
                               std::uint64_t capacity) {
  // A longer run can need less, if less crosses its edge. Trying every length would take too long.
  constexpr std::uint32_t kPatience = 16;
  LayerSet best;
  for (std::uint32_t first = 0; first < network.layer_count; ++first) {
    LayerSet run;
    for (std::uint32_t index = first; within[index] && run.count() < best.count() + kPatience;
         ++index) {
      run[index] = true;
      if (run.count() >= best.count() && bytes_of(network, run, training) <= capacity &&
          !abi::secure::check_part(network, run)) {
        best = run;
      }
    }
  }
  return best;
}

/// Samples in one pass; zero if not even one fits.
std::uint32_t largest_batch_that_fits(const plan::Network& network, const LayerSet& part,
                                      bool training, std::uint64_t capacity) {
  const auto trial = std::make_unique<plan::Network>(network);
  std::uint32_t fits = 0;
  for (std::uint32_t too_large = network.batch; too_large - fits > 1;) {
    trial->batch = fits + (too_large - fits) / 2;
    (bytes_of(*trial, part, training) <= capacity ? fits : too_large) = trial->batch;
  }
  return fits;
}

std::string need_table(const plan::Network& network, const LayerSet& part, bool training) {
  host::Table table({"layer", "type", "parameters", "momentum", "total"});
  abi::secure::for_each_tensor(network, part, [&](std::uint32_t index) {
    const abi::secure::LayerNeed need = layer_need(network, index, training);
    table.add({std::to_string(index), plan::name_of(network.layers[index].kind),
               host::show_bytes(need.parameters), host::show_bytes(need.state),
               host::show_bytes(need.total())});
  });
  const abi::secure::PartNeed need = abi::secure::part_need(network, part, training);
  table.add({"", "tensors and scratch", "", "", host::show_bytes(need.total() - need.layers)});
  return table.text();
}

std::string batch_remedy(const plan::Network& network, const LayerSet& part, bool training,
                         std::uint64_t capacity) {
  if (network.mixes_samples != 0) {
    return "The model fixes the samples of a pass.";
  }
  const std::uint32_t batch = largest_batch_that_fits(network, part, training, capacity);
  if (batch == 0) {
    return "No batch is small enough.";
  }
  return fmt::format(
      "The largest batch that fits is {}{}.", batch * network.subdivisions,
      network.subdivisions == 1 ? "" : fmt::format(", in {} subdivisions", network.subdivisions));
}

std::string remedies(const plan::Network& network, const LayerSet& part, bool training,
                     std::uint64_t capacity) {
  const std::uint64_t needed = bytes_of(network, part, training);
  const std::uint64_t unit = needed > 16 * abi::kMiB ? abi::kMiB : abi::kKiB;
  const std::uint64_t enough = (needed + unit - 1) / unit * unit;
  const LayerSet run = longest_run_that_fits(network, part, training, capacity);
  return fmt::format("It would fit with --set secure.memory={}.\n{}\n{}",
                     host::spell_quantity(static_cast<double>(enough), host::Dimension::size),
                     run.none() ? "Not one of these layers fits on its own."
                                : fmt::format("The largest run of these layers that fits is {}.",
                                              spell_secure_place(network, run)),
                     batch_remedy(network, part, training, capacity));
}

}  // namespace

void check_secure_memory(const Assignment& share) {
  const plan::Network& network = share.network;
  const LayerSet part = share.layers();
  const std::uint64_t capacity = secure_layout(share.parameters).heap.size;
  const std::uint64_t needed = bytes_of(network, part, share.training);
  if (needed > capacity) {
    throw InputError(
        "{} needs {} of secure memory to {} with a batch of {}, and secure.memory is {}\n{}{}",
        spell_secure_place(network, part), host::show_bytes(needed),
        share.training ? "train" : "infer", network.samples_per_step(),
        share.parameters.at("secure.memory").get(), need_table(network, part, share.training),
        remedies(network, part, share.training, capacity));
  }
}

std::string describe_secure_memory(const Assignment& share) {
  const plan::Network& network = share.network;
  host::Table table({"layer", "type", "secure memory to train", "to infer"});
  LayerSet all;
  for (std::uint32_t index = 0; index < network.layer_count; ++index) {
    all[index] = true;
    table.add({std::to_string(index), plan::name_of(network.layers[index].kind),
               host::show_bytes(layer_need(network, index, true).total()),
               host::show_bytes(layer_need(network, index, false).total())});
  }
  const LayerSet part = share.layers().any() ? share.layers() : all;
  const std::uint64_t capacity = secure_layout(share.parameters).heap.size;
  const std::uint64_t to_train = bytes_of(network, part, true);
  std::string text = fmt::format(
      "\n{}\nWith its tensors and scratch, {} needs {} ({} bytes) to train and {} to infer; "
      "secure.memory is {}.\n",
      table.text(), spell_secure_place(network, part), host::show_bytes(to_train),
      host::show_count(to_train), host::show_bytes(bytes_of(network, part, false)),
      share.parameters.at("secure.memory").get());
  if (to_train > capacity) {
    text +=
        fmt::format("That is too little to train. {}\n", remedies(network, part, true, capacity));
  }
  return text;
}

}  // namespace edgevp::soc
