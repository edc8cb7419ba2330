#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/formats/data_sources.h"
#include "platform/formats/tables/table.h"

namespace edgevp::formats {

/// What the columns of a table mean to a network.
struct ColumnRoles {
  enum class Task {
    regression,  ///< A target for each output.
    classes,     ///< One target: the name or number of a class.
    one_hot,     ///< A target for each output of a softmax, of which one is 1.
  };

  Task task = Task::regression;
  std::vector<size_t> inputs;
  std::vector<size_t> targets;
};

/// Follows the request, and says in notices what it chose where the request is silent.
/// Throws InputError if the columns do not fit the network's inputs and outputs.
ColumnRoles assign_roles(const Table& table, DataLoad& load);

/// The columns of a meaning in another table: by name where both have names, else by position.
std::optional<ColumnRoles> find_roles(const Table& table, const Meaning& meaning,
                                      const plan::Network& network);

/// The roles that the columns had when the weights were trained, in their order of then, as far as
/// the table and the request allow; else as `assign_roles`.
ColumnRoles recall_roles(const Table& table, DataLoad& load);

std::vector<size_t> used_columns(const Table& table);
std::vector<Meaning::Column> describe_columns(const Table& table,
                                              const std::vector<size_t>& columns);
/// As `Table::title` and `Table::titles`.
std::string title_of(const Meaning::Column& column);
std::string titles_of(const std::vector<Meaning::Column>& columns);

}  // namespace edgevp::formats
