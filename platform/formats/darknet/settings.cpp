#include "platform/formats/darknet/settings.h"

#include <algorithm>

#include "models/common/error.h"
#include "platform/formats/text_file.h"

namespace edgevp::formats {
namespace {

constexpr uint64_t kMaxSettingsBytes = 4 * kMebibyte;
constexpr size_t kMaxKeysInSection = 256;
constexpr size_t kMaxTitleLines = 8;

/// A mark inside a word starts no comment, so that `data/run#2` and `steps=10;20` stay whole.
bool starts_comment(std::string_view line, size_t at) {
  const bool is_slashes = line.substr(at).starts_with("//");
  if (line[at] != '#' && line[at] != ';' && !is_slashes) {
    return false;
  }
  if (at == 0 || line[at - 1] == ']') {
    return true;
  }
  if (is_slashes) {
    return is_blank(line[at - 1]) && !trim(line.substr(0, at)).ends_with('=');
  }
  if (is_blank(line[at - 1])) {
    return true;
  }
  if (line[at] == '#') {
    return line.find_first_of("/\\") > at && line.find_first_of("/\\.", at) == std::string::npos;
  }
  const std::string_view rest = trim(line.substr(at + 1));
  return rest.empty() || !(is_digit(rest[0]) || rest[0] == '.' || rest[0] == '-');
}

std::string_view without_comment(std::string_view line) {
  bool is_quoted = false;
  for (size_t at = 0; at < line.size(); ++at) {
    is_quoted = is_quoted != (line[at] == '"');
    if (!is_quoted && starts_comment(line, at)) {
      return trim(line.substr(0, at));
    }
  }
  return line;
}

class SettingsReader {
 public:
  SettingsReader(const std::filesystem::path& path, Notices& notices)
      : file_(path, kMaxSettingsBytes), notices_(notices) {}

  std::vector<Section> read() {
    constexpr size_t kMaxSettingBytes = 8192;
    while (file_.read_line(line_)) {
      if (line_.text.size() > kMaxSettingBytes) {
        refuse(fmt::format("the line is longer than {} bytes", kMaxSettingBytes));
      }
      const std::string_view text = without_comment(trim(line_.text));
      const size_t equals = text.find('=');
      if (text.starts_with('[')) {
        add_section(text);
      } else if (equals != std::string_view::npos && equals != 0) {
        add_setting(trim(text.substr(0, equals)), trim(text.substr(equals + 1)));
      } else if (!text.empty()) {
        skip_title(text);
      }
    }
    return std::move(sections_);
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError("{}:{}: {}", file_.name(), line_.number, cause);
  }

  void add_section(std::string_view text) {
    const std::string_view name = trim(text.substr(1, text.size() - 2));
    if (!text.ends_with(']') || name.empty()) {
      refuse(fmt::format("expected a heading such as [net] on a line of its own, found {}",
                         in_quotes(text)));
    }
    sections_.push_back({to_lower(name), line_.number});
  }

  void add_setting(std::string_view key, std::string_view value) {
    if (sections_.empty()) {
      sections_.push_back({"", line_.number});
    }
    Section& section = sections_.back();
    Setting setting{to_lower(without_quotes(key)), std::string(without_quotes(value)),
                    line_.number};
    const Setting* first = section.find(setting.key);
    if (first == nullptr) {
      section.settings.push_back(std::move(setting));
    } else if (first->value != setting.value) {
      notices_.push_back(fmt::format("{}:{}: {} is set again; as in Darknet, line {} counts",
                                     file_.name(), line_.number, in_quotes(key), first->line));
    }
    if (section.settings.size() > kMaxKeysInSection) {
      refuse(fmt::format("a section has at most {} keys", kMaxKeysInSection));
    }
  }

  void skip_title(std::string_view text) {
    if (!sections_.empty() || ++title_lines_ > kMaxTitleLines) {
      refuse(fmt::format("expected key=value or a [section], found {}", in_quotes(text)));
    }
    notices_.push_back(
        fmt::format("{}:{}: skipped {} as a title", file_.name(), line_.number, in_quotes(text)));
  }

  TextFile file_;
  Notices& notices_;
  Line line_;
  size_t title_lines_ = 0;
  std::vector<Section> sections_;
};

}  // namespace

const Setting* Section::find(std::string_view key) const {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  return found == settings.end() ? nullptr : &*found;
}

std::vector<Section> read_settings(const std::filesystem::path& path, Notices& notices) {
  return SettingsReader(path, notices).read();
}

}  // namespace edgevp::formats
