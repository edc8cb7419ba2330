#include "platform/trace/reader.h"

#include <sqlite3.h>

#include <algorithm>
#include <cstring>

namespace edgevp::trace {
namespace {

namespace fs = std::filesystem;

/// Every query of records has its start in this column.
constexpr int kStartColumn = 1;

fs::path find_trace(const fs::path& path) {
  std::error_code absent;
  if (!fs::exists(path, absent)) {
    throw InputError("there is no folder {}", path.string());
  }
  fs::path file = fs::is_directory(path, absent) ? path / kTraceFile : path;
  if (!fs::is_regular_file(file, absent)) {
    throw InputError("{} holds no {}; record one with --trace devices", path.string(), kTraceFile);
  }
  return file;
}

[[noreturn]] void refuse_file(const fs::path& file, const DatabaseError& error) {
  if (error.is_locked()) {
    throw InputError("{} is still being written; wait for its run to end", file.string());
  }
  throw InputError("cannot read the trace {}: {}", file.string(), error.what());
}

Database open_database(const fs::path& file) {
  try {
    Database database(file, Database::Mode::open);
    database.execute("PRAGMA query_only = ON");
    if (database.number("PRAGMA application_id") != kApplicationId) {
      throw InputError("{} is not a trace of edgevp", file.string());
    }
    if (const std::int64_t format = database.number("PRAGMA user_version"); format != kFormat) {
      throw InputError("{} is a trace of format {}, and this edgevp reads format {}", file.string(),
                       format, kFormat);
    }
    database.execute("SELECT * FROM spans LIMIT 0");
    return database;
  } catch (const DatabaseError& error) {
    refuse_file(file, error);
  }
}

Span read_span(const Statement& row) {
  return {{.stage = parse_stage(row.bytes(3)),
           .phase = parse_phase(row.bytes(6)),
           .layer = row.is_null(5) ? abi::monitor::kNoLayer : static_cast<int>(row.integer(5)),
           .handover = row.integer(7) != 0},
          row.integer(0),
          row.integer(1),
          row.integer(2),
          row.is_null(4) ? std::nullopt : std::optional<std::uint32_t>(row.integer(4)),
          row.integer(8),
          row.integer(9)};
}

Event read_event(const Statement& row) {
  return {.start = row.integer(1),
          .end = row.integer(1) + row.integer(2),
          .kind = parse_kind(row.bytes(3)),
          .source = row.text(4),
          .value = row.integer(5) != 0,
          .text = row.text(6)};
}

std::string_view name_in(const std::unordered_map<std::uint64_t, std::string>& names,
                         std::uint64_t address) {
  const auto found = names.find(address);
  return found == names.end() ? std::string_view{} : found->second;
}

}  // namespace

Reader::Reader(const fs::path& path, Filter selection)
    : file_(find_trace(path)),
      selection_(std::move(selection)),
      database_(open_database(file_)),
      find_span_(database_, "SELECT * FROM spans WHERE id = ?") {
  try {
    read_header();
    read_names();
  } catch (const DatabaseError& error) {
    refuse_file(file_, error);
  }
  selection_.check_names(header_.devices);
  define_selection();
}

void Reader::read_header() {
  for (Statement row(database_, "SELECT * FROM recording"); row.next();) {
    header_ = {.level = row.text(0), .timing = row.text(1), .filter = row.text(2)};
    const auto state = std::ranges::find(kStateNames, row.bytes(3)) - kStateNames.begin();
    progress_ = {.state = static_cast<State>(state % kStateNames.size()),
                 .detail = row.text(4),
                 .until = row.integer(5),
                 .transactions = row.integer(6),
                 .events = row.integer(7),
                 .withheld = row.integer(8)};
  }
  for (Statement row(database_,
                     "SELECT name FROM devices UNION SELECT initiator FROM routes UNION "
                     "SELECT target FROM routes");
       row.next();) {
    header_.devices.push_back(row.text(0));
  }
  for (Statement row(database_, "SELECT * FROM layers"); row.next();) {
    header_.layers.push_back({static_cast<int>(row.integer(0)), row.text(1), row.text(2)});
  }
}

void Reader::read_names() {
  for (Statement row(database_, "SELECT * FROM routes"); row.next();) {
    routes_[row.integer(0)] = {.id = static_cast<std::uint32_t>(row.integer(0)),
                               .initiator = row.text(1),
                               .target = row.text(2),
                               .kind = parse_kind(row.bytes(3)),
                               .is_write = row.integer(4) != 0,
                               .secure = row.integer(5) != 0,
                               .response = parse_response(row.bytes(6))};
  }
  for (const auto& [table, names] : {std::pair{"registers", &registers_}, {"code", &code_}}) {
    for (Statement row(database_, fmt::format("SELECT * FROM {}", table)); row.next();) {
      names->emplace(row.integer(0), row.text(1));
    }
  }
}

/// Gives SQL the function selected(span, start, route, address, bytes), so that SQLite sorts only
/// the rows that are wanted.
void Reader::define_selection() {
  const auto selected = [](sqlite3_context* context, int /*count*/, sqlite3_value** values) {
    auto& reader = *static_cast<Reader*>(sqlite3_user_data(context));
    const auto argument = [values](int index) {
      return static_cast<std::uint64_t>(sqlite3_value_int64(values[index]));
    };
    try {
      const bool wanted = reader.selection_.admits(reader.span(argument(0))) &&
                          reader.selection_.admits(Transaction{.start = argument(1),
                                                               .route = &reader.route(argument(2)),
                                                               .address = argument(3),
                                                               .bytes = argument(4)});
      sqlite3_result_int(context, wanted ? 1 : 0);
    } catch (const InputError& error) {
      sqlite3_result_error(context, error.what(), -1);
    }
  };
  sqlite3_create_function(database_.handle(), "selected", 5, SQLITE_UTF8 | SQLITE_DIRECTONLY, this,
                          selected, nullptr, nullptr);
}

const Route& Reader::route(std::uint64_t id) const {
  const auto found = routes_.find(id);
  if (found == routes_.end()) {
    throw InputError("the trace is damaged: it lacks route {}", id);
  }
  return found->second;
}

const Span& Reader::span(std::uint64_t id) {
  if (span_ && span_->id == id) {
    return *span_;
  }
  find_span_.reset();
  if (!find_span_.bind(id).next()) {
    throw InputError("the trace is damaged: it lacks span {}", id);
  }
  return span_.emplace(read_span(find_span_));
}

std::string_view Reader::register_name(const Transaction& transaction) const {
  return transaction.has_address() ? name_in(registers_, transaction.address) : "";
}

std::string_view Reader::code_name(const Transaction& transaction) const {
  return transaction.pc ? name_in(code_, *transaction.pc) : "";
}

bool Reader::is_empty() {
  struct : Visitor {
    void on_transaction(const Transaction& /*transaction*/, const Span& /*span*/) override {}
  } nobody;
  return visit(nobody, Order::as_recorded, 0);
}

bool Reader::visit(Visitor& visitor, Order order, std::optional<std::uint64_t> limit) {
  try {
    return merge(visitor, order, limit);
  } catch (const DatabaseError& error) {
    refuse_file(file_, error);
  }
}

bool Reader::merge(Visitor& visitor, Order order, std::optional<std::uint64_t> limit) {
  const char* sorting = order == Order::by_time ? "ORDER BY start_ps, rowid" : "";
  Statement spans(database_, "SELECT * FROM spans ORDER BY id");
  Statement transactions(
      database_,
      fmt::format(
          "SELECT * FROM transaction_rows {} {} {}",
          selection_.text().empty() ? "" : "WHERE selected(span, start_ps, route, address, bytes)",
          sorting, limit ? fmt::format("LIMIT {}", *limit + 1) : ""));
  Statement events(database_, fmt::format("SELECT * FROM event_rows {}", sorting));

  std::vector<Statement*> sources{&spans, &transactions, &events};
  std::erase_if(sources, [](Statement* source) { return !source->next(); });
  std::uint64_t left = limit.value_or(~std::uint64_t{0});
  while (!sources.empty()) {
    const auto first = std::ranges::min_element(
        sources, {}, [](const Statement* source) { return source->integer(kStartColumn); });
    Statement& row = **first;
    if (&row == &spans) {
      visit_span(row, visitor);
    } else if (&row == &transactions) {
      if (left-- == 0) {
        return false;
      }
      visit_transaction(row, visitor);
    } else if (const Event event = read_event(row);
               selection_.admits(event) && selection_.admits(span(row.integer(0)))) {
      if (left-- == 0) {
        return false;
      }
      visitor.on_event(event, span(row.integer(0)));
    }
    if (!row.next()) {
      sources.erase(first);
    }
  }
  return true;
}

void Reader::visit_span(const Statement& row, Visitor& visitor) {
  Span whole = read_span(row);
  if (selection_.admits(whole) && selection_.overlaps(whole)) {
    whole.start = std::max(whole.start, selection_.from());
    whole.end = std::clamp(whole.end, whole.start, selection_.to());
    visitor.on_span(whole);
  }
}

void Reader::visit_transaction(const Statement& row, Visitor& visitor) {
  constexpr int kData = 8;
  const Picoseconds start = row.integer(kStartColumn);
  Transaction transaction{.start = start,
                          .end = start + row.integer(2),
                          .waited = row.integer(3),
                          .route = &route(row.integer(4)),
                          .address = row.integer(5),
                          .bytes = row.integer(6),
                          .pc = row.is_null(7) ? std::nullopt : std::optional(row.integer(7))};
  if (row.is_integer(kData)) {
    const std::uint64_t value = row.integer(kData);
    transaction.data.assign(reinterpret_cast<const char*>(&value),
                            std::min(sizeof value, transaction.bytes));
  } else {
    transaction.data = row.bytes(kData);
  }
  visitor.on_transaction(transaction, span(row.integer(0)));
}

}  // namespace edgevp::trace
