#pragma once

#include <optional>
#include <string_view>

namespace edgevp::formats {

/// The character that starts a number's fraction; the other one may group its thousands.
enum class DecimalMark : char { point = '.', comma = ',' };

/// How a table writes its numbers.
struct NumberFormat {
  DecimalMark mark = DecimalMark::point;
  /// Programs that put commas between cells write numbers otherwise than those that do not.
  bool is_comma_separated = false;
};

/// A finite number as people write it: `-1.5e3`, `+2`, `.5`, and with `comma`, `1.234,5`. Spaces
/// and apostrophes may group thousands too, and groups must be regular. Independent of the locale.
std::optional<double> parse_number(std::string_view text, DecimalMark mark = DecimalMark::point);

/// The number with a decimal point, or failing that with a decimal comma.
std::optional<double> parse_with_either_mark(std::string_view text);

inline bool is_number(std::string_view text) {
  return parse_with_either_mark(text).has_value();
}

/// Whether the two marks give two different numbers, as for `1,234`.
bool depends_on_mark(std::string_view text);

}  // namespace edgevp::formats
