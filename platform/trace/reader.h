#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <unordered_map>

#include "platform/trace/database.h"
#include "platform/trace/filter.h"
#include "platform/trace/schema.h"

namespace edgevp::trace {

/// Receives the records of a selection.
class Visitor {
 public:
  virtual ~Visitor() = default;

  /// Cut to the selection's window of time.
  virtual void on_span(const Span& /*span*/) {}
  virtual void on_transaction(const Transaction& transaction, const Span& span) = 0;
  virtual void on_event(const Event& /*event*/, const Span& /*span*/) {}
};

/// A selection of a trace.db, read in bounded memory. Failures throw InputError.
class Reader {
 public:
  enum class Order {
    by_time,      ///< By start; SQLite sorts in temporary files.
    as_recorded,  ///< Faster. A long transfer may come after others that started later.
  };

  /// `path` is a run's output folder, or the file itself.
  Reader(const std::filesystem::path& path, Filter selection);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  const std::filesystem::path& file() const { return file_; }
  const Header& header() const { return header_; }
  const Progress& progress() const { return progress_; }
  const Filter& selection() const { return selection_; }

  /// Empty if the transaction has none.
  std::string_view register_name(const Transaction& transaction) const;
  std::string_view code_name(const Transaction& transaction) const;

  /// Whether the selection has no transaction and no event.
  bool is_empty();

  /// Stops after `limit` transactions and events. Returns whether that was all of them.
  bool visit(Visitor& visitor, Order order, std::optional<std::uint64_t> limit = std::nullopt);

 private:
  using NameTable = std::unordered_map<std::uint64_t, std::string>;

  void read_header();
  void read_names();
  void define_selection();
  const Route& route(std::uint64_t id) const;
  const Span& span(std::uint64_t id);
  bool merge(Visitor& visitor, Order order, std::optional<std::uint64_t> limit);
  void visit_span(const Statement& row, Visitor& visitor);
  void visit_transaction(const Statement& row, Visitor& visitor);

  std::filesystem::path file_;
  Filter selection_;
  Database database_;
  Statement find_span_;
  Header header_;
  Progress progress_;
  std::map<std::uint64_t, Route> routes_;
  NameTable registers_;
  NameTable code_;
  std::optional<Span> span_;  ///< The one that was last asked for.
};

}  // namespace edgevp::trace
