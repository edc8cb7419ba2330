#include "platform/soc/summary.h"

namespace edgevp::soc {
namespace {

/// Makes in `target` the changes that lead from `before` to `after`, and leaves the rest.
void carry_over(const Json& before, const Json& after, Json& target) {
  if (before == after) {
    return;
  }
  const bool has_same_items = after.is_array() && before.is_array() && target.is_array() &&
                              before.size() == after.size() && target.size() == after.size();
  if (after.is_object() && target.is_object()) {
    for (const auto& [key, value] : after.items()) {
      if (!before.contains(key)) {
        target[key] = value;
      } else if (before[key] != value) {
        carry_over(before[key], value, target[key]);
      }
    }
  } else if (has_same_items) {
    for (std::size_t index = 0; index < after.size(); ++index) {
      carry_over(before[index], after[index], target[index]);
    }
  } else {
    target = after;
  }
}

}  // namespace

void Summary::write_changes() {
  Json now = results::encode(record_);
  carry_over(written_, now, *json_);
  written_ = std::move(now);
}

results::Result& Summary::record() {
  if (json_ != nullptr && *json_ != read_) {
    write_changes();
    record_ = results::decode<results::Result>(read_ = *json_);
    written_ = results::encode(record_);
  }
  return record_;
}

Json& Summary::result() {
  json_ = json_ == nullptr ? &own_json_ : json_;
  write_changes();
  return *json_;
}

Json* Summary::layer(int index) {
  return record().layer(index) == nullptr ? nullptr : &result()["layers"][index];
}

void Summary::remark(std::string text) {
  std::vector<std::string>& remarks = record().remarks;
  remarks.insert(remarks.end() - std::min(closing_remarks_, std::ssize(remarks)), std::move(text));
  if (json_ != nullptr) {
    (*json_)["remarks"] = remarks;
  }
}

void Summary::closing_remark(std::string text) {
  const std::ptrdiff_t earlier = std::exchange(closing_remarks_, 0);
  remark(std::move(text));
  closing_remarks_ = earlier + 1;
}

}  // namespace edgevp::soc
