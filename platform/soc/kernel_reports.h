#pragma once

#include "models/common/probe.h"

namespace edgevp::soc {

/// Keeps SystemC's reports off standard output, and lets none of them abort the program. An error
/// or a fatal one is thrown. A warning goes to `probe` if there is one, and all the rest to
/// standard error.
void route_kernel_reports(Probe* probe = nullptr);

}  // namespace edgevp::soc
