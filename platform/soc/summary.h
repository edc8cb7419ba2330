#pragma once

#include <string>

#include "platform/results/result.h"

namespace edgevp::soc {

/// A run's result while it is being put together.
class Summary {
 public:
  Summary() = default;
  Summary(const Summary&) = delete;
  Summary& operator=(const Summary&) = delete;

  /// References into it last until the next call of the summary.
  results::Result& record();
  /// A line, or a table, for the terminal and the report. Idle devices should make none.
  void remark(std::string text);
  /// One about the whole run, which stays below those that devices make later.
  void closing_remark(std::string text);

  /// The same result as result.json will hold it, for users' code that has no structs for its keys.
  /// A change to either view shows in the other when that is next asked for.
  explicit Summary(Json& result) : json_(&result), written_(results::encode(record_)) {}
  Json& result();
  /// `devices.NAME`.
  Json& device(const std::string& name) { return result()["devices"][name]; }
  /// `layers[index]`, or null if the run has no such layer.
  Json* layer(int index);

 private:
  void write_changes();

  results::Result record_;
  std::ptrdiff_t closing_remarks_ = 0;
  Json own_json_;
  Json* json_ = nullptr;  ///< Null until someone asks for it.
  Json written_;          ///< The record, as it last went into that.
  Json read_;             ///< That, as it last went into the record.
};

}  // namespace edgevp::soc
