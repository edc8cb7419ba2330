#pragma once

#include "platform/soc/training_state.h"

namespace edgevp::jobs {

using soc::TrainingState;

}  // namespace edgevp::jobs
