#pragma once

#include "platform/soc/parameters.h"
#include "sw/abi/job.h"

namespace edgevp::jobs {

/// The host's share of a back end. Given a job with its network and placement (`steps` is zero for
/// inference), it fills the device's `device_settings`, or throws InputError if the hardware, as
/// the parameters describe it, cannot take the layers.
using PrepareDevice = void (*)(abi::job::Job& job, const soc::Parameters& parameters);

/// For use at namespace scope.
bool register_device_support(plan::Device device, PrepareDevice prepare);

/// Prepares each device that has a layer.
void prepare_devices(abi::job::Job& job, const soc::Parameters& parameters);

}  // namespace edgevp::jobs
