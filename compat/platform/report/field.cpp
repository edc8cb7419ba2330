#include "platform/report/field.h"

namespace edgevp::report {
namespace {

std::vector<Field> fields_of(const Devices& devices, const Field& result) {
  std::vector<Field> all;
  for (const auto& [name, device] : devices) {
    all.push_back(result["devices"][name]);
  }
  return all;
}

}  // namespace

Field::Field(const Json& value, std::string_view key) : key_(key) {
  if (!results::is_missing(value)) {
    value_ = &value;
  }
}

void Field::expect(bool holds, std::string_view type) const {
  if (!holds) {
    results::expect(false, *value_, key_, type);
  }
}

Field Field::operator[](std::string_view key) const {
  if (value_ == nullptr) {
    return {};
  }
  expect(value_->is_object(), "an object");
  const auto found = value_->find(std::string(key));
  return found == value_->end() ? Field() : Field(*found, found.key());
}

Field Field::at(std::size_t index) const {
  if (value_ == nullptr) {
    return {};
  }
  expect(value_->is_array(), "a list");
  return index < value_->size() ? Field((*value_)[index], key_) : Field();
}

std::vector<Field> Field::items() const {
  if (value_ == nullptr) {
    return {};
  }
  expect(value_->is_structured(), "a list or an object");
  std::vector<Field> all;
  all.reserve(value_->size());
  for (auto item = value_->begin(); item != value_->end(); ++item) {
    all.emplace_back(*item, value_->is_object() ? item.key() : key_);
  }
  return all;
}

double Field::number() const {
  expect(value_ == nullptr || value_->is_number(), "a number");
  return value_ == nullptr ? 0 : value_->get<double>();
}

std::uint64_t Field::count() const {
  const double value = number();
  expect(value >= 0 && value < 0x1p64, "a count");
  return static_cast<std::uint64_t>(value);
}

bool Field::flag() const {
  expect(value_ == nullptr || value_->is_boolean(), "true or false");
  return value_ != nullptr && value_->get<bool>();
}

std::string Field::text() const {
  expect(value_ == nullptr || value_->is_string(), "text");
  return value_ == nullptr ? "" : value_->get<std::string>();
}

std::vector<std::string> Field::texts() const {
  std::vector<std::string> all;
  std::ranges::transform(items(), std::back_inserter(all), &Field::text);
  return all;
}

std::vector<Field> active_devices(const Field& result) {
  return fields_of(active_devices(result.operator results::Result()), result);
}

std::vector<Field> main_devices(const Field& result) {
  return fields_of(main_devices(result.operator results::Result()), result);
}

Sheet bus_traffic(const Field& result, const std::vector<Field>& devices) {
  Devices all;
  for (const Field& device : devices) {
    all[device.key()] = device.operator results::Device();
  }
  return bus_traffic(result.operator results::Result(), all);
}

std::vector<Field> ranked_points(const Field& result) {
  std::vector<Field> points = result["points"].items();
  std::erase_if(points, [](const Field& point) { return point["status"].text() != "ok"; });
  return points;
}

}  // namespace edgevp::report
