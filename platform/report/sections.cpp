#include "platform/report/sections.h"

#include <map>

namespace edgevp::report {
namespace {

std::multimap<std::string, Section>& sections() {
  static std::multimap<std::string, Section> all;
  return all;
}

}  // namespace

bool register_section(const std::string& name, const Section& section) {
  sections().emplace(name, section);
  return true;
}

Markup section_cards(Section::Place place, const results::Result& result) {
  Markup cards;
  for (const auto& [name, section] : sections()) {
    cards += section.place == place ? section.cards(result) : Markup();
  }
  return cards;
}

std::vector<Headline> section_headlines(const results::Result& result) {
  std::vector<Headline> all;
  for (const auto& [name, section] : sections()) {
    if (section.headlines != nullptr) {
      std::ranges::move(section.headlines(result), std::back_inserter(all));
    }
  }
  return all;
}

}  // namespace edgevp::report
