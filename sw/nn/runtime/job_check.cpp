#include "sw/nn/runtime/job_check.h"

#include "sw/nn/runtime/registry.h"
#include "sw/plan/parameters.h"

namespace edgevp::nn {
namespace {

void require_accepted(plan::Refusal refusal, Host& host) {
  if (refusal && refusal.layer == plan::Refusal::kWholeNetwork) {
    host.fail(Status::refused, "%s", refusal.reason);
  }
  if (refusal) {
    host.fail(Status::refused, "layer %u: %s", refusal.layer, refusal.reason);
  }
}

void require_room(const abi::job::Region& region, uint64_t bytes, const char* name, Host& host) {
  if (region.bytes < bytes) {
    host.fail(Status::refused, "the job's region for %s has %lu bytes, but needs %lu", name,
              region.bytes, bytes);
  }
}

void check_dataset(const abi::job::Dataset& data, const plan::Network& network, Host& host) {
  const uint64_t value_bytes = data.input_type == abi::job::InputType::bytes ? 1 : sizeof(float);
  const uint64_t truths = data.truth_type == abi::job::TruthType::labels ? 1 : network.outputs();
  require_room(data.inputs, value_bytes * network.input.size() * data.count, "inputs", host);
  require_room(data.truth, sizeof(float) * truths * data.count, "truth", host);
}

}  // namespace

void check_job(abi::job::Job& job, Host& host) {
  if (job.magic != abi::job::kMagic) {
    host.fail(Status::refused, "there is no job in memory; start this firmware with edgevp train");
  }
  if (job.version != abi::job::kVersion) {
    host.fail(Status::refused, "the job has version %u, but this firmware reads version %u",
              job.version, abi::job::kVersion);
  }
  require_accepted(plan::resolve(job.network), host);
  require_accepted(check_backends(job, host), host);

  const uint64_t parameter_bytes = sizeof(float) * plan::parameter_count(job.network);
  require_room(job.parameters, parameter_bytes, "parameters", host);
  if (job.steps != 0) {
    require_accepted(plan::check_trainable(job.network), host);
    require_room(job.momentum, plan::state_arrays(job.network.schedule.optimizer) * parameter_bytes,
                 "momentum", host);
    check_dataset(job.train, job.network, host);
    if (job.train.count == 0) {
      host.fail(Status::refused, "there are no samples to train on");
    }
  }

  check_dataset(job.test, job.network, host);
  const uint64_t output_bytes = sizeof(float) * job.network.outputs();
  if (job.target_scales.bytes != 0) {
    require_room(job.target_scales, output_bytes, "target scales", host);
  }
  if (job.prediction_type != abi::job::Predictions::none) {
    const bool classes = job.prediction_type == abi::job::Predictions::classes;
    require_room(job.predictions, (classes ? sizeof(uint32_t) : output_bytes) * job.test.count,
                 "predictions", host);
  }
}

}  // namespace edgevp::nn
