// What the C functions of tee_client.h share.
#pragma once

#include "sw/devices/secure/client/client.h"

namespace edgevp::tee_client {

Client& the_client();

/// Passes a refusal to the program's handler, or ends the program. Returns whether all went well.
bool check(Status status, const char* function = __builtin_FUNCTION());

}  // namespace edgevp::tee_client
