/// Between a sealed file and the state of a job. The host moves sealed arrays without opening them.
#pragma once

#include <filesystem>
#include <string>

#include "platform/soc/target.h"

namespace edgevp::soc {

class SecureVault final : public Vault {
 public:
  std::uint64_t state_bytes(const Assignment& share) const override;
  /// Warns of the development key.
  std::uint64_t key_fingerprint(const Assignment& share) const override;

  bool is_its_file(const std::filesystem::path& path) const override;
  TrainingState read_weights(const std::filesystem::path& path, const std::string& network_file,
                             const Assignment& share) const override;
  /// The optimizer's state is left out, as from a .weights file.
  std::string encode_weights(const TrainingState& state, std::uint64_t images_seen,
                             const Assignment& share) const override;
};

struct UnsealRequest {
  std::filesystem::path sealed;
  std::filesystem::path output;  ///< Empty means beside the sealed file.
  std::string key_file;
  bool force = false;
  std::filesystem::path model;  ///< The ONNX file that was trained, if it was one.
  std::uint32_t batch = 32;     ///< Matters only to a model whose constants depend on it.

  const char* plain_extension() const { return model.empty() ? ".weights" : ".onnx"; }
};

/// Writes plain Darknet weights, or the model with them, and returns where. Throws InputError.
std::filesystem::path unseal_weights(const UnsealRequest& request);

}  // namespace edgevp::soc
