#include "platform/formats/darknet/label_matcher.h"

#include <algorithm>
#include <set>

#include "platform/formats/text.h"

namespace edgevp::formats {
namespace {

struct Occurrence {
  uint32_t label;
  size_t begin;
  size_t end;
};

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || static_cast<unsigned char>(c) >= 0x80;
}

/// Whether no run of letters or of digits continues across the position.
bool is_word_boundary(std::string_view text, size_t at) {
  if (at == 0 || at == text.size()) {
    return true;
  }
  return !(is_letter(text[at - 1]) && is_letter(text[at])) &&
         !(is_digit(text[at - 1]) && is_digit(text[at]));
}

LabelMatcher::Match overruling(LabelMatcher::Match winner, const LabelMatcher::Match& other) {
  if (other.kind == LabelMatcher::Match::Kind::one && other.label != winner.label) {
    winner.rival = other.label;
  }
  return winner;
}

}  // namespace

size_t count_shared_folders(std::span<const std::string> paths) {
  std::string_view shared = paths.empty() ? std::string_view() : paths[0];
  for (const std::string& path : paths) {
    shared = {shared.begin(), std::ranges::mismatch(shared, path).in1};
  }
  return split(shared, "/\\").size() - 1;
}

LabelMatcher::LabelMatcher(std::vector<std::string> labels) : labels_(std::move(labels)) {
  std::vector<std::string> lower(labels_.size());
  std::ranges::transform(labels_, lower.begin(), to_lower);
  ignores_case_ = std::set(lower.begin(), lower.end()).size() == lower.size();
  if (ignores_case_) {
    labels_ = std::move(lower);
  }
}

LabelMatcher::Match LabelMatcher::match(std::string_view path, size_t shared_folders) const {
  const std::string text = ignores_case_ ? to_lower(path) : std::string(path);
  std::vector<std::string_view> folders = split(text, "/\\");
  const std::string_view name = folders.back().substr(0, folders.back().rfind('.'));
  folders.pop_back();

  const Match word = match_in(name, true);
  const Match in_name = word.kind == Match::Kind::none ? match_in(name, false) : word;
  if (!folders.empty()) {
    if (const auto label = std::ranges::find(labels_, folders.back()); label != labels_.end()) {
      // In `3/7.png`, the name is a serial number.
      return overruling({Match::Kind::one, static_cast<uint32_t>(label - labels_.begin())},
                        std::ranges::all_of(name, is_digit) ? Match{} : in_name);
    }
  }
  const Match in_own_folders =
      match_in_folders(std::span(folders).subspan(std::min(shared_folders, folders.size())));
  if (word.kind != Match::Kind::none) {
    return overruling(word, in_own_folders);
  }
  if (in_own_folders.kind == Match::Kind::one) {
    return overruling(in_own_folders, in_name);
  }
  const Match in_folders = match_in_folders(folders);
  return in_name.kind == Match::Kind::none ? in_folders : overruling(in_name, in_folders);
}

LabelMatcher::Match LabelMatcher::match_in_folders(
    std::span<const std::string_view> folders) const {
  Match found;
  for (size_t depth = folders.size(); depth > 0 && found.kind == Match::Kind::none; --depth) {
    found = match_in(folders[depth - 1], true);
  }
  return found;
}

LabelMatcher::Match LabelMatcher::match_in(std::string_view name, bool whole_words) const {
  std::vector<Occurrence> occurrences;
  for (uint32_t label = 0; label < labels_.size(); ++label) {
    const std::string& text = labels_[label];
    for (size_t at = name.find(text); at != std::string_view::npos; at = name.find(text, at + 1)) {
      occurrences.push_back({label, at, at + text.size()});
    }
  }
  // In this order, an occurrence that lies inside another comes after it.
  std::ranges::sort(occurrences, [](const Occurrence& a, const Occurrence& b) {
    return a.begin != b.begin ? a.begin < b.begin : a.end > b.end;
  });

  Match found;
  size_t covered_until = 0;
  for (const Occurrence& each : occurrences) {
    // A number is never part of a longer one: `c1` is not in `c17`.
    const auto is_edge = [&](size_t at, char inside) {
      return is_word_boundary(name, at) || (!whole_words && !is_digit(inside));
    };
    if (each.end <= covered_until) {
      found.covers_shorter_label = true;
    } else if (is_edge(each.begin, name[each.begin]) && is_edge(each.end, name[each.end - 1])) {
      if (found.kind == Match::Kind::one && found.label != each.label) {
        return {Match::Kind::several};
      }
      found.kind = Match::Kind::one;
      found.label = each.label;
      covered_until = each.end;
    }
  }
  return found;
}

}  // namespace edgevp::formats
