#include "platform/soc/subsystem.h"

#include <nlohmann/json.hpp>

namespace edgevp::soc {

Json& Summary::device(const std::string& name) {
  return result_["devices"][name];
}

Json* Summary::layer(int index) {
  const auto layers = result_.find("layers");
  const bool exists =
      layers != result_.end() && index >= 0 && static_cast<std::size_t>(index) < layers->size();
  return exists ? &(*layers)[index] : nullptr;
}

void Summary::remark(std::string text) {
  Json& remarks = result_.emplace("remarks", Json::array()).first.value();
  remarks.insert(remarks.end() - closing_remarks_, std::move(text));
}

void Summary::closing_remark(std::string text) {
  result_["remarks"].push_back(std::move(text));
  ++closing_remarks_;
}

}  // namespace edgevp::soc
