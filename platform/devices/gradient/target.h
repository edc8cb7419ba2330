#pragma once

#include "platform/soc/target.h"

namespace edgevp::soc {

std::shared_ptr<const Target> make_gradient_target();

}  // namespace edgevp::soc
