#include "platform/formats/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/common/suggest.h"

namespace edgevp::formats {

std::string_view trim(std::string_view text) {
  static constexpr std::array<std::string_view, 7> kSpaces = {
      " ", "\t", "\u00a0", "\u200b", "\u202f", "\u3000", "\ufeff"};
  const auto is_visible_ascii = [](char c) { return c > ' ' && c <= '~'; };
  size_t size = 0;
  while (text.size() != size && !text.empty() &&
         !(is_visible_ascii(text.front()) && is_visible_ascii(text.back()))) {
    size = text.size();
    for (const std::string_view space : kSpaces) {
      text.remove_prefix(text.starts_with(space) ? space.size() : 0);
      text.remove_suffix(text.ends_with(space) ? space.size() : 0);
    }
  }
  return text;
}

std::string_view without_quotes(std::string_view text) {
  if (text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'')) {
    return trim(text.substr(1, text.size() - 2));
  }
  return text;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') {
      c += 'a' - 'A';
    }
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find_first_of(separators);
    parts.push_back(trim(text.substr(0, end)));
  }
  return parts;
}

std::string in_quotes(std::string_view text) {
  constexpr size_t kMaxBytes = 120;
  size_t size = std::min(text.size(), kMaxBytes);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) {
    --size;  // Do not cut a UTF-8 sequence.
  }
  std::string shown(text.substr(0, size));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return fmt::format("'{}{}'", shown, size < text.size() ? "..." : "");
}

std::string quoted_list(std::span<const std::string> names) {
  constexpr size_t kMaxShown = 12;
  std::string list;
  for (const std::string& name : names.first(std::min(names.size(), kMaxShown))) {
    list += (list.empty() ? "" : ", ") + in_quotes(name);
  }
  if (names.size() > kMaxShown) {
    list += fmt::format(" and {} more", names.size() - kMaxShown);
  }
  return list;
}

std::string counted(uint64_t count, std::string_view noun) {
  const char* plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

std::string suggestion(std::string_view word, std::span<const std::string> names) {
  return did_you_mean(word, std::vector<std::string_view>(names.begin(), names.end()));
}

void Tally::add(std::string_view entry) {
  if (count++ == 0) {
    example = entry;
  }
}

void Tally::report(Notices& to, std::string_view prefix, std::string_view fate) const {
  if (count != 0) {
    to.push_back(
        fmt::format("{}{} {}, such as {}", prefix, counted(count, "image"), fate, example));
  }
}

}  // namespace edgevp::formats
