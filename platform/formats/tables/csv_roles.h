#pragma once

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

}  // namespace edgevp::formats
