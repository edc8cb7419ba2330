#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "platform/formats/darknet/settings.h"
#include "sw/plan/names.h"

namespace edgevp::formats {

/// Typed access to one section of a cfg file. Each `read` leaves its variable alone if the key is
/// absent, and throws InputError, with file and line, if the value is not of the variable's type.
class CfgSection {
 public:
  CfgSection(std::string file, Section section);

  const std::string& name() const { return section_.name; }
  uint64_t line() const { return section_.line; }
  bool has(std::string_view key) const { return section_.find(key) != nullptr; }
  /// The value as it is written; empty if the key is absent.
  std::string_view text(std::string_view key) const;
  /// FILE:LINE of `key`, or of the heading if the key is absent.
  std::string place(std::string_view key) const;

  void read(std::string_view key, uint32_t& value);
  void read(std::string_view key, float& value);
  void read(std::string_view key, bool& value);
  void read(std::string_view key, std::vector<uint32_t>& values);
  void read(std::string_view key, std::vector<int32_t>& values);
  void read(std::string_view key, std::vector<float>& values);
  /// Returns the index of the key's value among `names`.
  size_t read_choice(std::string_view key, std::span<const std::string> names, size_t fallback);
  /// The enumerators after `last` are not Darknet's.
  template <typename Enum>
  void read_name(std::string_view key, Enum& value,
                 Enum last = Enum(plan::kNames<Enum>.size() - 1)) {
    const std::vector<std::string> names(
        plan::kNames<Enum>.begin(), plan::kNames<Enum>.begin() + static_cast<size_t>(last) + 1);
    value = static_cast<Enum>(read_choice(key, names, static_cast<size_t>(value)));
  }

  /// Refuses the file if `key` is present with a value other than `neutral`.
  void refuse_feature(std::string_view key, std::string_view neutral, std::string_view feature);
  /// Refuses the file at the line of `key`, or of the heading if the key is absent.
  [[noreturn]] void refuse(std::string_view key, std::string_view cause) const;

  /// To be called last. Adds the `ignorable` keys that are present to `ignored`, and warns of any
  /// other key that nobody asked for. One that looks like a misspelling is refused.
  void finish(std::span<const std::string_view> ignorable, std::vector<std::string>& ignored,
              Notices& notices);

 private:
  const Setting* take(std::string_view key);
  std::vector<std::string_view> take_list(std::string_view key);
  float to_real(std::string_view key, std::string_view text) const;
  uint32_t to_whole(std::string_view key, std::string_view text) const;

  std::string file_;
  Section section_;
  std::vector<std::string> known_keys_;
};

}  // namespace edgevp::formats
