#include "platform/jobs/sealed_weights.h"

#include <algorithm>
#include <cstring>

#include "models/common/error.h"
#include "platform/devices/secure/setup.h"
#include "platform/host/files.h"
#include "platform/jobs/sealed_file.h"

namespace edgevp::jobs {
namespace {

plan::LayerRange secure_layers(const PlacedNetwork& placed) {
  return plan::first_run_on(placed.network, placed.placement, plan::Device::secure)
      .value_or(plan::LayerRange{});
}

void check_same_network(const SealedFile& file, const std::string& name,
                        const PlacedNetwork& placed) {
  std::vector<plan::ArrayName> wanted;
  plan::for_each_array(placed.network, {0, placed.network.layer_count}, false,
                       [&](const plan::ArrayName& array) { wanted.push_back(array); });
  const auto [stored, expected] =
      std::ranges::mismatch(file.arrays, wanted, {}, &SealedFile::Array::name);
  if (stored != file.arrays.end() || expected != wanted.end()) {
    throw InputError("{} belongs to another network: it differs from {} at layer {}", name,
                     placed.file,
                     std::min(stored != file.arrays.end() ? stored->name.layer : UINT32_MAX,
                              expected != wanted.end() ? expected->layer : UINT32_MAX));
  }
}

void check_sealed_placement(const SealedFile& file, const std::string& name,
                            const PlacedNetwork& placed) {
  plan::LayerRange needed{UINT32_MAX, 0};
  bool is_concealed = false;
  for (const SealedFile::Array& array : file.arrays) {
    if (array.is_sealed) {
      abi::sealed::ChunkHeader header;
      std::memcpy(&header, array.bytes.data(), sizeof header);
      is_concealed = is_concealed || (header.flags & abi::sealed::kConcealed) != 0;
      needed = {std::min(needed.first, array.name.layer), array.name.layer + 1};
    }
  }
  needed.end = is_concealed ? placed.network.layer_count : needed.end;
  const plan::LayerRange secure = secure_layers(placed);
  if (needed.end != 0 && (!secure.contains(needed.first) || !secure.contains(needed.end - 1))) {
    throw InputError(
        "{} holds sealed weights{}, so it needs at least --place {}-{}=secure; or make plain "
        "weights of it with `edgevp unseal`",
        name, is_concealed ? " of a run that kept the network's output secret" : "", needed.first,
        needed.end - 1);
  }
}

crypto::DeviceKey key_of(const soc::Parameters& parameters) {
  return soc::read_device_key(parameters.at("secure.key").get());
}

}  // namespace

std::uint64_t sealed_region_bytes(const PlacedNetwork& placed) {
  std::uint64_t bytes = 0;
  plan::for_each_array(placed.network, secure_layers(placed), true,
                       [&](const plan::ArrayName& array) {
                         bytes += sizeof array + abi::sealed::bytes_for(array.floats);
                       });
  return bytes;
}

std::uint64_t sealing_key_fingerprint(const PlacedNetwork& placed,
                                      const soc::Parameters& parameters) {
  return sealed_region_bytes(placed) != 0 ? key_of(parameters).fingerprint() : 0;
}

TrainingState read_sealed_weights(const std::filesystem::path& path, const PlacedNetwork& placed,
                                  const soc::Parameters& parameters) {
  const SealedFile file = read_sealed_file(path, key_of(parameters));
  check_same_network(file, path, placed);
  check_sealed_placement(file, path, placed);

  TrainingState state{.start = abi::job::Start::given_weights, .images_seen = file.images_seen};
  state.parameters.resize(plan::parameter_count(placed.network));
  for (const SealedFile::Array& array : file.arrays) {
    if (array.is_sealed) {
      const auto* name = reinterpret_cast<const std::uint8_t*>(&array.name);
      state.sealed.insert(state.sealed.end(), name, name + sizeof array.name);
      state.sealed.insert(state.sealed.end(), array.bytes.begin(), array.bytes.end());
    } else {
      std::memcpy(&state.parameters[plan::array_offset(placed.network, array.name)],
                  array.bytes.data(), array.bytes.size());
    }
  }
  state.progress.sealed_bytes = state.sealed.size();
  return state;
}

std::string encode_sealed_weights(const PlacedNetwork& placed, const TrainingState& state,
                                  std::uint64_t images_seen, const soc::Parameters& parameters) {
  const plan::Network& network = placed.network;
  SealedFile file{images_seen};
  plan::for_each_array(network, {0, network.layer_count}, false, [&](const plan::ArrayName& name) {
    const bool is_sealed = placed.placement[name.layer] == plan::Device::secure;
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
  return encode_sealed_file(file, key_of(parameters));
}

std::filesystem::path unseal_weights(const UnsealRequest& request) {
  namespace fs = std::filesystem;
  const crypto::DeviceKey key = soc::read_device_key(request.key_file);
  const std::string weights = unseal(read_sealed_file(request.sealed, key), key);

  fs::path output = request.output;
  if (output.empty() || fs::is_directory(output)) {
    output = (output.empty() ? request.sealed.parent_path() : output) /
             request.sealed.filename().replace_extension(".weights");
  }
  for (const fs::path& input : {request.sealed, fs::path(request.key_file)}) {
    if (std::error_code absent; fs::equivalent(input, output, absent)) {
      throw InputError("the plain weights would overwrite {}", input.string());
    }
  }
  if (fs::exists(output) && !request.force) {
    throw InputError("{} exists; choose another -o, or overwrite it with --force", output.string());
  }
  host::write_file(output, weights);
  return output;
}

}  // namespace edgevp::jobs
