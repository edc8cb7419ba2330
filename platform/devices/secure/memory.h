/// Whether layers fit the secure heap, said so that the user knows what to do about it.
#pragma once

#include <string>

#include "platform/soc/target.h"

namespace edgevp::soc {

/// Throws InputError with each layer's need, and with what would fit.
void check_secure_memory(const Assignment& share);

/// For `describe`: each layer's need, and that of the secure part, or else of the whole network.
std::string describe_secure_memory(const Assignment& share);

}  // namespace edgevp::soc
