#include "sw/devices/secure/client/client.h"
#include "sw/devices/secure/driver/smc.h"
#include "sw/drivers/registers.h"

namespace edgevp::tee_client {

// Both worlds map the message as cacheable and non-secure, so it needs no cache maintenance.
Status invoke(Message& message) {
  const std::uint64_t result =
      drivers::smc(abi::secure::Call::invoke, drivers::bus_address(&message))[0];
  return result == abi::secure::kUnknownCall ? Status::no_secure_world
                                             : static_cast<Status>(result);
}

}  // namespace edgevp::tee_client
