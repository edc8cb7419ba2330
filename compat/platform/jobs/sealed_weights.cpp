#include "platform/jobs/sealed_weights.h"

#include "platform/devices/secure/setup.h"

namespace edgevp::jobs {
namespace {

soc::Assignment secure_share(const PlacedNetwork& placed, const soc::Parameters& parameters) {
  return {placed.network, placed.placement, plan::Device::secure, true, parameters};
}

}  // namespace

std::uint64_t sealed_region_bytes(const PlacedNetwork& placed) {
  return soc::SecureVault().state_bytes(secure_share(placed, {}));
}

std::uint64_t sealing_key_fingerprint(const PlacedNetwork& placed,
                                      const soc::Parameters& parameters) {
  return sealed_region_bytes(placed) != 0
             ? soc::read_device_key(parameters.at("secure.key").get()).fingerprint()
             : 0;
}

TrainingState read_sealed_weights(const std::filesystem::path& path, const PlacedNetwork& placed,
                                  const soc::Parameters& parameters) {
  return soc::SecureVault().read_weights(path, placed.file, secure_share(placed, parameters));
}

std::string encode_sealed_weights(const PlacedNetwork& placed, const TrainingState& state,
                                  std::uint64_t images_seen, const soc::Parameters& parameters) {
  return soc::SecureVault().encode_weights(state, images_seen, secure_share(placed, parameters));
}

}  // namespace edgevp::jobs
