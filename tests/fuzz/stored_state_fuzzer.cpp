// Checkpoints and sealed weights. Each input gets a valid check value, so that it is read on.

#include "platform/devices/secure/sealed_file.h"
#include "platform/jobs/train/checkpoint.h"
#include "tests/fuzz/harness.h"

namespace edgevp::fuzz {
namespace {

template <typename Record>
std::string bytes_of(const Record& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

void read_as_checkpoint(std::string_view body) {
  const std::uint32_t crc = jobs::checksum(std::as_bytes(std::span(body)));
  const std::string header = "EDGEVPCK" + bytes_of(std::uint32_t{1}) + bytes_of(crc);
  jobs::read_checkpoint(write_file("checkpoint", header + std::string(body)));
}

void read_as_sealed(std::string_view arrays) {
  static const crypto::DeviceKey kKey;
  const soc::SealedFile one_array{.arrays = {{}}};
  const std::size_t header_bytes =
      soc::encode_sealed_file({}, kKey).size() - sizeof(crypto::Digest);
  std::string file = soc::encode_sealed_file(one_array, kKey).substr(0, header_bytes);
  file += arrays;
  file += bytes_of(kKey.authenticate(
      "edgevp sealed file", {{reinterpret_cast<const std::uint8_t*>(file.data()), file.size()}}));
  soc::unseal(soc::read_sealed_file(write_file("final.sealed", file), kKey), kKey);
}

}  // namespace

void read_input(std::string_view input) {
  input.starts_with('S') ? read_as_sealed(input.substr(1)) : read_as_checkpoint(input);
}

}  // namespace edgevp::fuzz
