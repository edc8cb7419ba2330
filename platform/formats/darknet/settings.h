#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "platform/formats/text.h"

/// The `[section]` and `key=value` syntax of Darknet's cfg and data files.
namespace edgevp::formats {

struct Setting {
  std::string key;    ///< In lower case.
  std::string value;  ///< Without spaces or quotes around it, and without a trailing comment.
  uint64_t line = 0;
};

struct Section {
  std::string name;  ///< In lower case; empty for the settings above the first heading.
  uint64_t line = 0;
  std::vector<Setting> settings;  ///< Each key once.

  const Setting* find(std::string_view key) const;
};

/// The sections of a file, in order. Of a repeated key the first value counts, as in Darknet.
/// Text above the first heading or setting is taken for a title.
std::vector<Section> read_settings(const std::filesystem::path& path, Notices& notices);

}  // namespace edgevp::formats
