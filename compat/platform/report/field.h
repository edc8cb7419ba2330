#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "current/platform/report/run_tables.h"
#include "platform/results/result.h"

namespace edgevp::report {

/// A view of one value of a result.json, which may come from a failed run or a damaged file. What
/// is missing, null or not finite reads as empty or zero; a value of the wrong type throws
/// InputError.
class Field {
 public:
  Field() = default;
  explicit Field(const Json& value, std::string_view key = "the top level");

  explicit operator bool() const { return value_ != nullptr; }
  std::string key() const { return std::string(key_); }

  Field operator[](std::string_view key) const;
  Field at(std::size_t index) const;
  /// The elements of a list, or the members of an object.
  std::vector<Field> items() const;

  double number() const;
  std::uint64_t count() const;
  bool flag() const;
  std::string text() const;
  std::vector<std::string> texts() const;

  /// For the functions that took a field, and now take the struct that it holds.
  template <typename Record>
  requires requires(Record record) {
    record.fields([](auto&&...) {});
  } || std::is_same_v<Record, std::vector<double>>
  operator Record() const {
    return value_ == nullptr ? Record{} : results::decode<Record>(*value_, key_);
  }

 private:
  void expect(bool holds, std::string_view type) const;

  const Json* value_ = nullptr;
  std::string_view key_;
};

std::vector<Field> active_devices(const Field& result);
std::vector<Field> main_devices(const Field& result);
Sheet bus_traffic(const Field& result, const std::vector<Field>& devices);
std::vector<Field> ranked_points(const Field& result);

}  // namespace edgevp::report
