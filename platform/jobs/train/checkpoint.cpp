#include "platform/jobs/train/checkpoint.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <zlib.h>

#include <array>
#include <cstring>

#include "models/common/error.h"
#include "platform/host/files.h"
#include "platform/host/json.h"
#include "platform/soc/target.h"
#include "sw/plan/names.h"

namespace edgevp::jobs {
namespace {

struct CheckpointHeader {
  std::array<char, 8> magic{'E', 'D', 'G', 'E', 'V', 'P', 'C', 'K'};
  std::uint32_t format = 2;
  std::uint32_t crc = 0;
};

template <typename Element>
Json to_blob(const std::vector<Element>& elements) {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(elements.data());
  return Json::binary({bytes, bytes + elements.size() * sizeof(Element)});
}

template <typename Element>
void from_blob(const Json& blob, std::vector<Element>& elements) {
  const auto& bytes = blob.get_binary();
  elements.resize(bytes.size() / sizeof(Element));
  std::copy_n(bytes.begin(), elements.size() * sizeof(Element),
              reinterpret_cast<std::uint8_t*>(elements.data()));
}

Json encode_devices(const abi::job::Progress& progress) {
  Json by_name = Json::object();
  for (const plan::Device device : soc::target_devices()) {
    const abi::job::DeviceWords& words = progress.device_state[static_cast<std::size_t>(device)];
    if (words != abi::job::DeviceWords{}) {
      by_name[soc::device_name(device)] = words;
    }
  }
  return by_name;
}

/// Format 1 lists the released devices by number. A device that this program lacks is named by the
/// run's placement too, which is refused.
void decode_devices(const Json& stored, abi::job::Progress& progress) {
  std::size_t number = 0;
  for (const auto& [key, words] : stored.items()) {
    if (const auto device = soc::find_device(
            stored.is_array() ? plan::kNames<plan::Device>.at(number++ % plan::kDeviceCount)
                              : key)) {
      words.get_to(progress.device_state[static_cast<std::size_t>(*device)]);
    }
  }
}

Json encode_fingerprints(const Fingerprints& prints) {
  return {{"network", prints.network},
          {"schedule", prints.schedule},
          {"train", {prints.train.count, prints.train.crc}},
          {"test", {prints.test.count, prints.test.crc}}};
}

Fingerprints decode_fingerprints(const Json& map) {
  return {.network = map.at("network"),
          .schedule = map.at("schedule"),
          .train = {map.at("train").at(0), map.at("train").at(1)},
          .test = {map.at("test").at(0), map.at("test").at(1)}};
}

/// Calls `visit(key, member)` for those that are plain values.
void for_each_option(auto& options, auto visit) {
  visit("optimizer", options.optimizer);
  visit("learning_rate", options.learning_rate);
  visit("momentum", options.momentum);
  visit("weight_decay", options.weight_decay);
  visit("schedule", options.schedule);
  visit("loss", options.loss);
}

Json encode_options(const RecipeChoice& options) {
  Json map = {{"freeze", options.freeze}};
  for_each_option(options, [&](const char* key, const auto& value) {
    map[key] = value ? Json(*value) : Json();
  });
  map["augment"] = options.augmentation ? Json(spell_augmentation(*options.augmentation)) : Json();
  return map;
}

RecipeChoice decode_options(const Json& map) {
  RecipeChoice options{.freeze = map.at("freeze")};
  for_each_option(options, [&](const char* key, auto& value) {
    if (!map.at(key).is_null()) {
      map.at(key).get_to(value.emplace());
    }
  });
  if (!map.at("augment").is_null()) {
    options.augmentation = parse_augmentation(map.at("augment").get<std::string>());
  }
  return options;
}

Json encode_checkpoint(const Checkpoint& checkpoint) {
  const auto& [recipe, state, loss] = checkpoint;
  return {{"seed", recipe.seed},
          {"shuffle", recipe.shuffle},
          {"last_step", recipe.steps},
          {"batch", recipe.batch},
          {"weights", recipe.weights},
          {"places", recipe.places},
          {"platform", recipe.platform.name},
          {"settings", recipe.platform.settings},
          {"network", recipe.network_fingerprint},
          {"data", recipe.data_fingerprint},
          {"key", recipe.key_fingerprint},
          {"whole", recipe.whole ? encode_fingerprints(*recipe.whole) : Json()},
          {"options", encode_options(recipe.options)},
          {"optimizer", recipe.optimizer},
          {"start", state.start},
          {"steps", state.progress.steps},
          {"device_state", encode_devices(state.progress)},
          {"layer_state", state.progress.layer_state},
          {"parameters", to_blob(state.parameters)},
          {"momentum", to_blob(state.momentum)},
          {"sealed", to_blob(state.sealed)},
          {"loss", to_blob(loss)}};
}

Checkpoint decode_checkpoint(const Json& map) {
  Checkpoint checkpoint;
  auto& [recipe, state, loss] = checkpoint;
  map.at("seed").get_to(recipe.seed);
  map.at("shuffle").get_to(recipe.shuffle);
  map.at("last_step").get_to(recipe.steps);
  map.at("batch").get_to(recipe.batch);
  map.at("weights").get_to(recipe.weights);
  map.at("places").get_to(recipe.places);
  map.at("platform").get_to(recipe.platform.name);
  map.at("settings").get_to(recipe.platform.settings);
  map.at("network").get_to(recipe.network_fingerprint);
  map.at("data").get_to(recipe.data_fingerprint);
  map.at("key").get_to(recipe.key_fingerprint);
  if (const Json whole = map.value("whole", Json()); !whole.is_null()) {
    recipe.whole = decode_fingerprints(whole);
  }
  if (map.contains("options")) {
    recipe.options = decode_options(map.at("options"));
    map.at("optimizer").get_to(recipe.optimizer);
  }
  if (!plan::is_named(recipe.optimizer)) {
    throw InputError("the checkpoint names an optimizer that this edgevp lacks");
  }
  map.at("start").get_to(state.start);
  map.at("steps").get_to(state.progress.steps);
  decode_devices(map.at("device_state"), state.progress);
  map.at("layer_state").get_to(state.progress.layer_state);
  from_blob(map.at("parameters"), state.parameters);
  from_blob(map.at("momentum"), state.momentum);
  from_blob(map.at("sealed"), state.sealed);
  from_blob(map.at("loss"), loss);
  state.progress.sealed_bytes = state.sealed.size();
  return checkpoint;
}

}  // namespace

std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t so_far) {
  return bytes.empty()
             ? so_far
             : crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint) {
  CheckpointHeader header;
  std::string file(sizeof header, '\0');
  Json::to_cbor(encode_checkpoint(checkpoint), file);
  header.crc = checksum(std::as_bytes(std::span(file)).subspan(sizeof header));
  std::memcpy(file.data(), &header, sizeof header);
  host::write_file(path, file);
}

Checkpoint read_checkpoint(const std::filesystem::path& path) {
  const std::string file = host::read_file(path);
  const CheckpointHeader expected;
  CheckpointHeader header{.magic = {}};
  if (file.size() >= sizeof header) {
    std::memcpy(&header, file.data(), sizeof header);
  }
  if (header.magic != expected.magic) {
    throw InputError("{} is not an edgevp checkpoint", path.string());
  }
  if (header.format == 0 || header.format > expected.format) {
    throw InputError("{} has format {}, and this edgevp reads formats 1 to {}", path.string(),
                     header.format, expected.format);
  }
  const std::string_view body = std::string_view(file).substr(sizeof header);
  if (header.crc != checksum(std::as_bytes(std::span(body)))) {
    throw InputError("{} is damaged: its checksum does not match", path.string());
  }
  try {
    return decode_checkpoint(Json::from_cbor(body));
  } catch (const Json::exception& error) {
    throw InputError("{} is damaged: {}", path.string(), error.what());
  }
}

std::uint32_t fingerprint(const plan::Network& network) {
  std::string text = fmt::format("{} {} {} {} {}", network.batch, network.subdivisions,
                                 network.input.channels, network.input.height, network.input.width);
  for (const plan::Layer& layer : network.used_layers()) {
    text += fmt::format(";{} {} {} {} {} {} {} {}", plan::name_of(layer.kind),
                        plan::name_of(layer.activation), layer.filters, layer.size, layer.stride,
                        layer.padding, layer.groups, layer.batch_normalize);
  }
  return checksum(std::as_bytes(std::span(text)));
}

}  // namespace edgevp::jobs
