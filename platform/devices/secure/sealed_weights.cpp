#include "platform/devices/secure/sealed_weights.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "models/common/error.h"
#include "platform/devices/secure/sealed_file.h"
#include "platform/devices/secure/setup.h"
#include "platform/formats/darknet/weights.h"
#include "platform/formats/meaning.h"
#include "platform/formats/onnx/model.h"
#include "sw/devices/secure/abi/part.h"

namespace edgevp::soc {
namespace {

void check_same_network(const SealedFile& file, const std::string& name,
                        const plan::Network& network, const std::string& network_file) {
  std::vector<plan::ArrayName> wanted;
  plan::for_each_array(network, {0, network.layer_count}, false,
                       [&](const plan::ArrayName& array) { wanted.push_back(array); });
  const auto [stored, expected] =
      std::ranges::mismatch(file.arrays, wanted, {}, &SealedFile::Array::name);
  if (stored != file.arrays.end() || expected != wanted.end()) {
    throw InputError("{} belongs to another network: it differs from {} at layer {}", name,
                     network_file,
                     std::min(stored != file.arrays.end() ? stored->name.layer : UINT32_MAX,
                              expected != wanted.end() ? expected->layer : UINT32_MAX));
  }
}

void check_sealed_placement(const SealedFile& file, const std::string& name,
                            const Assignment& share) {
  const plan::Network& network = share.network;
  plan::LayerSet sealed;
  plan::LayerSet concealed;
  plan::LayerRange span{UINT32_MAX, 0};
  for (const SealedFile::Array& array : file.arrays) {
    if (array.is_sealed) {
      abi::sealed::ChunkHeader header;
      std::memcpy(&header, array.bytes.data(), sizeof header);
      sealed[array.name.layer] = true;
      concealed[array.name.layer] = (header.flags & abi::sealed::kConcealed) != 0;
      span = {std::min(span.first, array.name.layer), array.name.layer + 1};
    }
  }
  if ((sealed & ~share.layers()).none() &&
      (concealed & ~abi::secure::concealed_layers(network, share.layers())).none()) {
    return;
  }
  span.end = concealed.any() ? network.layer_count : span.end;
  throw InputError(
      "{} holds sealed weights{}, so it needs the --place of its training, or --place "
      "{}-{}=secure; "
      "or make plain weights of it with `edgevp unseal`",
      name, concealed.any() ? " of a run that kept the network's output secret" : "", span.first,
      span.end - 1);
}

crypto::DeviceKey key_of(const Parameters& parameters) {
  return read_device_key(parameters.at("secure.key").get());
}

std::string unseal_into_model(const SealedFile& file, const crypto::DeviceKey& key,
                              const UnsealRequest& request) {
  formats::Notices heard_in_training;
  const auto model =
      std::make_unique<formats::OnnxModel>(request.model, request.batch, heard_in_training);
  check_same_network(file, request.sealed, model->network, request.model);
  std::vector<float> values(model->parameters.size());
  for (const SealedFile::Array& array : file.arrays) {
    const std::vector<std::uint8_t> plain = open_array(array, key);
    std::memcpy(&values[plan::array_offset(model->network, array.name)], plain.data(),
                plain.size());
  }
  return model->encode(values);
}

}  // namespace

std::uint64_t SecureVault::state_bytes(const Assignment& share) const {
  std::uint64_t bytes = 0;
  plan::for_each_array_of(share.network, share.layers(), true, [&](const plan::ArrayName& array) {
    bytes += sizeof array + abi::sealed::bytes_for(array.floats);
  });
  return bytes;
}

std::uint64_t SecureVault::key_fingerprint(const Assignment& share) const {
  warn_of_development_key(share.parameters.at("secure.key").get());
  return key_of(share.parameters).fingerprint();
}

bool SecureVault::is_its_file(const std::filesystem::path& path) const {
  return formats::is_sealed_file(path);
}

TrainingState SecureVault::read_weights(const std::filesystem::path& path,
                                        const std::string& network_file,
                                        const Assignment& share) const {
  const SealedFile file = read_sealed_file(path, key_of(share.parameters));
  check_same_network(file, path, share.network, network_file);
  check_sealed_placement(file, path, share);

  TrainingState state{.start = abi::job::Start::given_weights, .images_seen = file.images_seen};
  state.parameters.resize(plan::parameter_count(share.network));
  for (const SealedFile::Array& array : file.arrays) {
    if (array.is_sealed) {
      const auto* name = reinterpret_cast<const std::uint8_t*>(&array.name);
      state.sealed.insert(state.sealed.end(), name, name + sizeof array.name);
      state.sealed.insert(state.sealed.end(), array.bytes.begin(), array.bytes.end());
    } else {
      std::memcpy(&state.parameters[plan::array_offset(share.network, array.name)],
                  array.bytes.data(), array.bytes.size());
    }
  }
  state.progress.sealed_bytes = state.sealed.size();
  return state;
}

std::string SecureVault::encode_weights(const TrainingState& state, std::uint64_t images_seen,
                                        const Assignment& share) const {
  const plan::Network& network = share.network;
  SealedFile file{images_seen};
  plan::for_each_array(network, {0, network.layer_count}, false, [&](const plan::ArrayName& name) {
    const bool is_sealed = share.placement[name.layer] == share.device;
    const std::span<const std::byte> bytes =
        is_sealed ? abi::sealed::find_chunks(std::as_bytes(std::span(state.sealed)), name)
                  : std::as_bytes(std::span(state.parameters)
                                      .subspan(plan::array_offset(network, name), name.floats));
    if (bytes.empty()) {
      throw InputError("the firmware left no sealed weights for layer {}", name.layer);
    }
    const plan::Layer& layer = network.layers[name.layer];
    const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
    file.arrays.push_back({name,
                           is_sealed,
                           layer.flipped && name.letter == 'w' ? layer.filters : 0,
                           {first, first + bytes.size()}});
  });
  return encode_sealed_file(file, key_of(share.parameters));
}

std::filesystem::path unseal_weights(const UnsealRequest& request) {
  namespace fs = std::filesystem;
  fs::path output = request.output;
  if (output.empty() || fs::is_directory(output)) {
    output = (output.empty() ? request.sealed.parent_path() : output) /
             request.sealed.filename().replace_extension(request.plain_extension());
  }
  if (!request.model.empty() && !formats::is_onnx_file(request.model)) {
    throw InputError("--model {} is not an .onnx file; Darknet weights need no model",
                     request.model.string());
  }
  if (request.model.empty() && formats::is_onnx_file(output)) {
    throw InputError("to write {}, name the model that was trained with --model MODEL.onnx",
                     output.string());
  }
  const crypto::DeviceKey key = read_device_key(request.key_file);
  const SealedFile file = read_sealed_file(request.sealed, key);
  const std::string weights =
      request.model.empty() ? unseal(file, key) : unseal_into_model(file, key, request);

  for (const fs::path& input : {request.sealed, fs::path(request.key_file), request.model}) {
    if (std::error_code absent; fs::equivalent(input, output, absent)) {
      throw InputError("the plain weights would overwrite {}", input.string());
    }
  }
  if (fs::exists(output) && !request.force) {
    throw InputError("{} exists; choose another -o, or overwrite it with --force", output.string());
  }
  formats::write_weights(output, weights, formats::read_prior(request.sealed).meaning);
  return output;
}

}  // namespace edgevp::soc
