/// Structs that result.json holds. One lists its members with EDGEVP_KEYS, and their names are the
/// keys, both for writing and for reading.
#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "platform/host/json.h"

#define EDGEVP_KEYS(...)                                             \
  void fields(auto&& visit) {                                        \
    ::edgevp::results::visit_each(visit, #__VA_ARGS__, __VA_ARGS__); \
  }                                                                  \
  void fields(auto&& visit) const {                                  \
    ::edgevp::results::visit_each(visit, #__VA_ARGS__, __VA_ARGS__); \
  }

namespace edgevp::results {

/// An empty std::optional has no key; this one is written as null.
template <typename Value>
struct Nullable : std::optional<Value> {
  using std::optional<Value>::optional;
  Nullable(std::optional<Value> other) : std::optional<Value>(std::move(other)) {}
};

/// A text or a collection that has no key while it is empty.
template <typename Value>
struct Sparse : Value {
  using Value::Value;
  Sparse(Value other) : Value(std::move(other)) {}
};

/// An object whose keys are data, such as the names of devices. It keeps their order.
template <typename Value>
struct Named : std::vector<std::pair<std::string, Value>> {
  using std::vector<std::pair<std::string, Value>>::vector;

  std::optional<Value> find(std::string_view name) const {
    const auto found = std::ranges::find(*this, name, &Named::value_type::first);
    return found == this->end() ? std::nullopt : std::optional(found->second);
  }
  /// Adds one if there is none of that name.
  Value& operator[](std::string_view name) {
    const auto found = std::ranges::find(*this, name, &Named::value_type::first);
    return (found == this->end() ? this->emplace_back(name, Value{}) : *found).second;
  }
};

template <typename Value>
Json encode(const Value& value);
/// What is missing, null or not finite keeps its default, which in a list of numbers is NaN.
/// Unknown keys are ignored. Throws InputError, naming `key`, for a value of the wrong type.
template <typename Value>
Value decode(const Json& json, std::string_view key = "the top level");

/// The keys of a record that belong to others, such as devices, which alone know their types.
struct Sections {
  void set(const std::string& key, const auto& value) { json[key] = encode(value); }
  /// Sets each of a record's keys.
  void add(const auto& record) { json.update(encode(record)); }
  template <typename Value>
  std::optional<Value> find(const std::string& key) const {
    return json.contains(key) ? decode<std::optional<Value>>(json[key], key) : std::nullopt;
  }

  Json json = Json::object();
};

// The rest is the mechanism.

/// Takes the first name off "a, b, c".
std::string_view next_key(std::string_view& keys);
void expect(bool holds, const Json& json, std::string_view key, std::string_view type);

void visit_each(auto& visit, std::string_view keys, auto&... members) {
  (visit(next_key(keys), members), ...);
}

template <template <typename...> class Template, typename... Of>
void accept_kind(const Template<Of...>&);
template <typename Type, template <typename...> class Template>
concept KindOf = requires(Type value) {
  results::accept_kind<Template>(value);
};

template <typename Value>
Json encode(const Value& value) {
  Json json = Json::object();
  if constexpr (std::is_arithmetic_v<Value> || KindOf<Value, std::basic_string>) {
    json = std::conditional_t<std::is_arithmetic_v<Value>, Value, std::string>(value);
  } else if constexpr (KindOf<Value, std::optional>) {
    json = value ? encode(*value) : Json();
  } else if constexpr (KindOf<Value, Named>) {
    for (const auto& [name, each] : value) {
      json.get_ref<Json::object_t&>().emplace_back(name, encode(each));
    }
  } else if constexpr (KindOf<Value, std::vector>) {
    json = Json::array();
    for (const auto& each : value) {
      json.push_back(encode(each));
    }
  } else {
    value.fields([&json]<typename Member>(std::string_view key, const Member& member) {
      if constexpr (std::is_same_v<Member, Sections>) {
        json.update(member.json);
      } else if constexpr (KindOf<Member, Sparse>) {
        if (!member.empty()) {
          json[std::string(key)] = encode(member);
        }
      } else if (Json item = encode(member); KindOf<Member, Nullable> || !item.is_null()) {
        json[std::string(key)] = std::move(item);
      }
    });
  }
  return json;
}

inline bool is_missing(const Json& json) {
  return json.is_null() || (json.is_number_float() && !std::isfinite(json.get<double>()));
}

template <typename Value>
Value decode(const Json& json, std::string_view key) {
  Value value{};
  if (is_missing(json)) {
    if constexpr (std::is_floating_point_v<Value>) {
      value = NAN;
    }
  } else if constexpr (std::is_same_v<Value, bool>) {
    expect(json.is_boolean(), json, key, "true or false");
    value = json.get<bool>();
  } else if constexpr (std::is_arithmetic_v<Value>) {
    expect(json.is_number(), json, key, "a number");
    expect(std::is_floating_point_v<Value> ||
               (std::is_signed_v<Value> && json.is_number_integer()) ||
               (json.get<double>() >= 0 && (json.is_number_integer() || json < 0x1p64)),
           json, key, "a count");
    value = json.get<Value>();
  } else if constexpr (KindOf<Value, std::basic_string>) {
    expect(json.is_string(), json, key, "text");
    value = json.get<std::string>();
  } else if constexpr (KindOf<Value, std::optional>) {
    value.emplace(decode<typename Value::value_type>(json, key));
  } else if constexpr (KindOf<Value, Named>) {
    expect(json.is_object(), json, key, "an object");
    for (const auto& [name, each] : json.get_ref<const Json::object_t&>()) {
      value.emplace_back(name, decode<typename Value::value_type::second_type>(each, name));
    }
  } else if constexpr (KindOf<Value, std::vector>) {
    expect(json.is_array(), json, key, "a list");
    for (const Json& each : json) {
      value.push_back(decode<typename Value::value_type>(each, key));
    }
  } else {
    expect(json.is_object(), json, key, "an object");
    std::vector<std::string_view> known;
    Sections* sections = nullptr;
    value.fields([&]<typename Member>(std::string_view name, Member& member) {
      if constexpr (std::is_same_v<Member, Sections>) {
        sections = &member;
      } else if (const auto found = json.find(known.emplace_back(name));
                 found != json.end() && !is_missing(*found)) {
        member = decode<Member>(*found, name);
      }
    });
    for (const auto& [name, each] : json.get_ref<const Json::object_t&>()) {
      if (sections != nullptr && std::ranges::count(known, name) == 0) {
        sections->json[name] = each;
      }
    }
  }
  return value;
}

}  // namespace edgevp::results
