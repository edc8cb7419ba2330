#pragma once

#include "platform/soc/target.h"

namespace edgevp::soc {

std::shared_ptr<const Target> make_pim_target();

}  // namespace edgevp::soc
