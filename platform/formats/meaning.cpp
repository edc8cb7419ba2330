#include "platform/formats/meaning.h"

#include <nlohmann/json.hpp>
#include <zlib.h>

#include <algorithm>

#include "models/common/error.h"
#include "platform/formats/dataset.h"
#include "platform/formats/input_file.h"
#include "platform/host/files.h"
#include "platform/host/json.h"

namespace edgevp::formats {
namespace {

constexpr int kMeaningFormat = 1;
constexpr const char* kChecksumKey = "weights_crc32";

uint32_t checksum_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

Json columns_to_json(const std::vector<Meaning::Column>& columns) {
  Json list = Json::array();
  for (const auto& [name, position, mean, scale] : columns) {
    list.push_back({{"name", name}, {"column", position + 1}, {"mean", mean}, {"scale", scale}});
  }
  return list;
}

Json meaning_to_json(const Meaning& meaning, uint32_t checksum) {
  Json json = {{"format", kMeaningFormat}, {kChecksumKey, checksum}, {"classes", Json::array()}};
  for (const auto& [name, value, is_trained] : meaning.classes) {
    json["classes"].push_back({{"name", name}, {"trained", is_trained}});
    if (value) {
      json["classes"].back()["value"] = *value;
    }
  }
  if (meaning.inputs.empty()) {
    return json;
  }
  Json& table = json["table"] = {{"inputs", columns_to_json(meaning.inputs)},
                                 {"targets", columns_to_json(meaning.targets)},
                                 {"raw", meaning.is_raw},
                                 {"columns", meaning.width},
                                 {"crc32", meaning.table_checksum},
                                 {"held_out", meaning.held_out}};
  if (meaning.numbers) {
    table["decimal_comma"] = meaning.numbers->mark == DecimalMark::comma;
    table["comma_separated"] = meaning.numbers->is_comma_separated;
  }
  return json;
}

std::vector<Meaning::Column> columns_from_json(const Json& list) {
  std::vector<Meaning::Column> columns;
  for (const Json& entry : list) {
    columns.push_back({entry.value("name", ""), entry.value("column", 0U) - 1,
                       entry.value("mean", 0.0), entry.value("scale", 1.0)});
    if (columns.back().scale <= 0) {
      throw InputError("the scale of {} is not above 0", in_quotes(columns.back().name));
    }
  }
  return columns;
}

Meaning meaning_from_json(const Json& json) {
  if (json.at("format") != kMeaningFormat) {
    throw InputError("it has format {}, and this edgevp reads format {}", json["format"].dump(),
                     kMeaningFormat);
  }
  Meaning meaning;
  for (const Json& entry : json.value("classes", Json::array())) {
    meaning.classes.push_back(
        {entry.at("name").get<std::string>(),
         entry.contains("value") ? std::optional(entry["value"].get<double>()) : std::nullopt,
         entry.value("trained", true)});
  }
  if (!json.contains("table")) {
    return meaning;
  }
  const Json& table = json["table"];
  meaning.inputs = columns_from_json(table.at("inputs"));
  meaning.targets = columns_from_json(table.at("targets"));
  meaning.is_raw = table.value("raw", false);
  meaning.width = table.value("columns", 0U);
  meaning.table_checksum = table.value("crc32", 0U);
  meaning.held_out = table.value("held_out", 0.0);
  if (table.contains("decimal_comma")) {
    meaning.numbers = {table["decimal_comma"].get<bool>() ? DecimalMark::comma : DecimalMark::point,
                       table.value("comma_separated", false)};
  }
  if (meaning.held_out < 0 || meaning.held_out >= 1) {
    throw InputError("held_out is not a share of the rows");
  }
  return meaning;
}

/// Release 0.1.0 stored no meaning, but the command in its run's result tells which rows it used.
std::optional<double> held_out_in_result(const std::filesystem::path& weights) {
  const std::filesystem::path result = weights.parent_path() / "result.json";
  std::vector<std::string> words;
  try {
    for (const Json& word : Json(host::read_json(result).at("command"))) {
      for (const std::string_view part : split(word.get_ref<const std::string&>(), "=")) {
        words.emplace_back(part);
      }
    }
  } catch (const std::exception&) {
    return std::nullopt;
  }
  if (weights.stem() != "final" || words.size() < 2 || words[1] != "train") {
    return std::nullopt;
  }
  if (std::ranges::count(words, "--test-data") != 0) {
    return 0;
  }
  const auto option = std::find(words.begin(), words.end() - 1, "--held-out");
  const auto share = option + 1 == words.end() ? kUsualHeldOut : parse_number(option[1]);
  return share >= 0 && share < 1 ? share : std::nullopt;
}

}  // namespace

std::filesystem::path meaning_file(const std::filesystem::path& weights) {
  std::filesystem::path path = weights;
  return (path.extension() == ".gz" ? path.replace_extension() : path) += ".meaning.json";
}

Prior read_prior(const std::filesystem::path& weights) {
  if (weights.empty()) {
    return {};
  }
  Prior prior{.weights = weights.string()};
  const std::filesystem::path path = meaning_file(weights);
  std::error_code absent;
  if (!std::filesystem::exists(path, absent)) {
    prior.held_out = held_out_in_result(weights);
    return prior;
  }
  const Json json = host::read_json(path);
  try {
    prior.meaning = meaning_from_json(json);
  } catch (const std::exception& error) {
    throw InputError("{} does not describe a network's data: {}", path.string(), error.what());
  }
  if (json.contains(kChecksumKey) && std::filesystem::is_regular_file(weights, absent) &&
      json[kChecksumKey] != checksum_of(read_whole_file(weights, UINT64_MAX))) {
    throw InputError(
        "{} was written for other weights than {}; remove it or, if it holds for these too, its "
        "line \"{}\"",
        path.string(), weights.string(), kChecksumKey);
  }
  return prior;
}

void write_weights(const std::filesystem::path& path, std::string_view contents,
                   const Meaning& meaning) {
  if (std::error_code absent; meaning.empty()) {
    std::filesystem::remove(meaning_file(path), absent);
  } else {
    host::write_json(meaning_file(path), meaning_to_json(meaning, checksum_of(contents)));
  }
  host::write_file(path, contents);
}

}  // namespace edgevp::formats
