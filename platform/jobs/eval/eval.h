#pragma once

#include "platform/jobs/network/network_request.h"
#include "platform/jobs/outcome.h"

namespace edgevp::jobs {

/// Runs a network on the test samples, and writes its predictions.
Outcome eval(const NetworkRequest& request);

}  // namespace edgevp::jobs
