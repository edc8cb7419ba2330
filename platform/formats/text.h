#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Helpers for the text of users' files and of messages about them.
namespace edgevp::formats {

/// What a reader assumed, changed or skipped: sentences for the user, in order.
using Notices = std::vector<std::string>;

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

/// Without the spaces at either end, no-break and zero-width ones included.
std::string_view trim(std::string_view text);
/// Without a pair of single or double quotes around it.
std::string_view without_quotes(std::string_view text);
/// With ASCII letters in lower case.
std::string to_lower(std::string_view text);
/// The trimmed parts between any of the `separators`; empty parts are kept.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// A user's text for a message: in quotes, shortened, and without control characters.
std::string in_quotes(std::string_view text);
/// `'a', 'b', 'c' and 4 more`.
std::string quoted_list(std::span<const std::string> names);
/// `1 image`, `3 images`.
std::string counted(uint64_t count, std::string_view noun);
/// `; did you mean 'size'?` if one of the `names` is close to `word`, else nothing.
std::string suggestion(std::string_view word, std::span<const std::string> names);

/// Counts the images that share a fate, and keeps the first as an example.
struct Tally {
  uint64_t count = 0;
  std::string example;

  void add(std::string_view entry);
  /// Adds `3 images FATE, such as EXAMPLE` after the prefix, unless there are none.
  void report(Notices& to, std::string_view prefix, std::string_view fate) const;
};

}  // namespace edgevp::formats
