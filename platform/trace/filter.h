#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "platform/trace/records.h"

namespace edgevp::trace {

/// Both ends belong to it.
struct Range {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
};

/// A part of a run: the window of a recording, or the selection of a query. A record must meet
/// every condition that is given, in any one of its values.
class Filter {
 public:
  struct Condition {
    std::string_view key;
    std::string_view placeholder;
    std::string_view help;
  };
  static std::span<const Condition> conditions();

  /// Adds the values, with commas between them, to one of the conditions. Throws InputError.
  void add(std::string_view key, std::string_view values);

  /// What `add` has been given for one condition.
  std::vector<std::string> values(std::string_view key) const;

  /// Throws InputError if an initiator or target that is asked for is not one of these.
  void check_names(std::span<const std::string> names) const;

  /// Warns if a layer that is asked for is past the network's last. A `count` of 0 means unknown.
  void warn_of_missing_layers(std::size_t count) const;

  /// Whether the firmware's step, layer, phase and stage are wanted.
  bool admits(const Span& span) const;
  /// These look at the record alone, whose time is its start.
  bool admits(const Transaction& transaction) const;
  bool admits(const Event& event) const;

  bool overlaps(const Span& span) const { return span.start < to_ && span.end >= from_; }
  /// Whether it takes all of a span or none.
  bool takes_whole_spans() const;
  Picoseconds from() const { return from_; }
  Picoseconds to() const { return to_; }

  /// "layer 4, phase backward"; empty if it admits everything.
  const std::string& text() const { return text_; }

 private:
  static constexpr Picoseconds kNever = ~Picoseconds{0};

  void add_value(std::string_view key, std::string_view value);

  std::vector<Range> steps_;
  std::vector<Range> layers_;
  std::vector<abi::monitor::Phase> phases_;
  std::vector<abi::monitor::Stage> stages_;
  Picoseconds from_ = 0;
  Picoseconds to_ = kNever;
  std::vector<std::string> initiators_;
  std::vector<std::string> targets_;
  std::vector<Range> addresses_;
  std::vector<Kind> kinds_;
  std::string text_;
  std::map<std::string, std::vector<std::string>, std::less<>> given_;
};

}  // namespace edgevp::trace
