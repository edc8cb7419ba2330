#pragma once

#include <cstddef>
#include <cstring>

#include "sw/abi/job.h"

/// Version 1 of the job, whose network is a chain of Darknet's layers on five devices. Each of its
/// parts is the beginning of today's.
namespace edgevp::abi::job::v1 {

inline constexpr uint32_t kVersion = 1;

/// The bytes of a `Whole` up to a member that version 1 lacked.
template <typename Whole, size_t Bytes>
struct alignas(Whole) Beginning {
  std::array<std::byte, Bytes> bytes;

  void copy_to(Whole& whole) const { std::memcpy(static_cast<void*>(&whole), &bytes, Bytes); }
};

struct Layer {
  Beginning<plan::Layer, offsetof(plan::Layer, dont_load) + 1> settings;
  plan::Shape input;
  plan::Shape output;
};

struct Progress {
  uint64_t steps;
  uint64_t sealed_bytes;
  std::array<DeviceWords, plan::kDeviceCount> device_state;
  std::array<int8_t, plan::kMaxLayers> layer_state;
};

struct Job {
  Beginning<job::Job,
            offsetof(job::Job, device_settings) + sizeof(DeviceWords) * plan::kDeviceCount>
      settings;
  Progress progress;
  Outcome outcome;
  plan::Placement placement;
  Beginning<plan::Network, offsetof(plan::Network, schedule) + offsetof(plan::Schedule, optimizer)>
      network;
  uint32_t layer_count;
  std::array<Layer, plan::kMaxLayers> layers;

  /// Fills a job that has its defaults.
  void upgrade(job::Job& job) const {
    settings.copy_to(job);
    job.version = job::kVersion;
    job.progress = {progress.steps, progress.sealed_bytes, {}, progress.layer_state};
    std::ranges::copy(progress.device_state, job.progress.device_state.begin());
    job.placement = placement;
    network.copy_to(job.network);
    job.network.layer_count = layer_count;
    for (uint32_t index = 0; index < std::min(layer_count, plan::kMaxLayers); ++index) {
      layers[index].settings.copy_to(job.network.layers[index]);
    }
  }

  /// Takes back what the firmware answers.
  void take_answer(const job::Job& job) {
    progress = {job.progress.steps, job.progress.sealed_bytes, {}, job.progress.layer_state};
    std::copy_n(job.progress.device_state.begin(), plan::kDeviceCount,
                progress.device_state.begin());
    outcome = job.outcome;
  }
};

}  // namespace edgevp::abi::job::v1
