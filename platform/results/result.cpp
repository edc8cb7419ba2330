#include "platform/results/result.h"

#include "models/common/error.h"

namespace edgevp::results {

std::string_view next_key(std::string_view& keys) {
  const std::string_view key = keys.substr(0, keys.find(','));
  keys.remove_prefix(std::min(keys.find_first_not_of(", ", key.size()), keys.size()));
  return key;
}

void expect(bool holds, const Json& json, std::string_view key, std::string_view type) {
  if (!holds) {
    throw InputError("expected {} at '{}', found {:.40}", type, key,
                     json.dump(-1, ' ', true, Json::error_handler_t::replace));
  }
}

template Json encode(const Result&);
template Result decode(const Json&, std::string_view);

Result read(const std::filesystem::path& file) {
  const Json json = host::read_json(file);
  if (!json.contains("format") || !json["format"].is_number_unsigned() ||
      (json["format"] <= kFormat && !json.contains("status"))) {
    throw InputError("{} is not a result of edgevp: it needs a format and a status", file.string());
  }
  if (json["format"] > kFormat) {
    throw InputError("{} has format {}, and this edgevp reads up to {}; use a newer one",
                     file.string(), json["format"].dump(), kFormat);
  }
  try {
    return decode<Result>(json);
  } catch (const InputError& error) {
    throw InputError("{} is damaged: {}", file.string(), error.what());
  }
}

}  // namespace edgevp::results
