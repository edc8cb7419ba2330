#pragma once

#include <memory>
#include <span>

#include "platform/formats/darknet/weights.h"
#include "platform/jobs/network/network_request.h"
#include "platform/jobs/simulation.h"
#include "platform/soc/training_state.h"
#include "sw/abi/job.h"

namespace edgevp::jobs {

using soc::TrainingState;

/// A job for the training firmware, laid out in the DRAM of a simulation: the part that `train`
/// and `eval` share. Set `job()`'s own fields, add the state and the data, and run.
class NetworkJob {
 public:
  /// Boots the firmware. Throws InputError if the network does not fit the hardware.
  NetworkJob(Simulation& simulation, const PlacedNetwork& placed, bool training);

  /// Ours, with the back ends of our devices.
  static std::filesystem::path firmware();

  abi::job::Job& job() { return *job_; }

  /// To be called if the loss or the schedule has changed since the job was made.
  void take_network();

  /// Reads the file of --weights.
  TrainingState read_weights(const std::filesystem::path& path) const;
  void set_state(const TrainingState& state);
  /// Valid when the firmware reports a checkpoint, and after it has ended well.
  TrainingState state() const;

  /// Zero unless a device seals its layers' state.
  std::uint64_t key_fingerprint() const;
  /// The contents of final.sealed; nothing unless a device seals its layers' state.
  std::optional<std::string> sealed_weights(const TrainingState& state,
                                            std::uint64_t images_seen) const;

  /// Reads the data as `weights` understand it, and shows its notices. Throws InputError if it
  /// cannot fit the DRAM.
  formats::Dataset read_data(formats::DataRequest request,
                             const std::filesystem::path& weights = {}) const;
  /// Copies the samples into DRAM, and frees the training set.
  void set_data(formats::Dataset& data);
  /// That data's, to be stored beside the weights.
  const formats::Meaning& meaning() const { return meaning_; }

  /// Reserves DRAM. Throws InputError, naming `what`, if too little is left.
  abi::job::Region allocate(std::uint64_t bytes, std::string_view what);
  template <typename Element>
  std::span<Element> view(abi::job::Region region) const {
    return {
        reinterpret_cast<Element*>(simulation_.board().memory(region.address, region.bytes).data()),
        region.bytes / sizeof(Element)};
  }

  /// Gives the rest of DRAM to the firmware's heap. Returns all that has been laid out.
  std::span<const std::byte> finish_layout();

  /// Simulates, with a progress bar for the evaluation, and records the figures that both commands
  /// report. Returns whether the firmware ended well.
  bool run();

 private:
  abi::job::Dataset copy_to_dram(const formats::Split& split, std::string_view what);
  Ending explain(const Ending& ending) const;
  void record_evaluation();
  std::uint64_t free_bytes() const;
  soc::Assignment share(plan::Device device) const;

  Simulation& simulation_;
  const PlacedNetwork& placed_;
  bool training_;
  abi::job::Job* job_;  ///< In the simulated DRAM.
  std::uint64_t next_address_ = abi::job::kRegionsAddress;
  std::uint64_t end_address_;
  std::uint64_t heap_bytes_;
  std::optional<plan::Device> sealer_;  ///< The device whose state is in `Job::sealed`.
  formats::Meaning meaning_;
  bool is_scored_ = true;
};

}  // namespace edgevp::jobs
