#include "platform/formats/tables/csv_roles.h"

#include <algorithm>
#include <map>

#include "models/common/error.h"
#include "platform/formats/classes.h"

namespace edgevp::formats {
namespace {

bool is_named_one_of(const Column& column, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, to_lower(column.name)) != 0;
}

/// pandas and R write such a column first.
bool holds_row_numbers(const Table& table, size_t column) {
  return table.has_header() &&
         is_named_one_of(table.columns()[column], {"", "id", "index", "unnamed: 0"});
}

void remove_columns(std::vector<size_t>& columns, std::vector<size_t> unwanted) {
  std::ranges::sort(unwanted);
  std::erase_if(columns,
                [&](size_t column) { return std::ranges::binary_search(unwanted, column); });
}

std::vector<size_t> text_columns(const Table& table, std::vector<size_t> columns) {
  std::erase_if(columns, [&](size_t column) { return table.columns()[column].is_numeric; });
  return columns;
}

/// Drops the columns of text, and then row numbers, if that leaves as many as are needed.
void drop_spare_columns(const Table& table, std::vector<size_t>& columns, size_t needed,
                        Notices& notices) {
  std::vector<size_t> spare = text_columns(table, columns);
  if (columns.size() == needed + spare.size() + 1 && table.columns()[columns[0]].is_numeric &&
      holds_row_numbers(table, columns[0])) {
    spare.insert(spare.begin(), columns[0]);
  }
  if (!spare.empty() && columns.size() == needed + spare.size()) {
    notices.push_back(
        fmt::format("{}: ignored as text or row numbers: {}", table.name(), table.titles(spare)));
    remove_columns(columns, spare);
  }
}

/// The last columns of numbers, if there is one for each of several outputs. Else one column: that
/// named like a target, the one of text if every number is an input, or the last of numbers.
std::vector<size_t> default_targets(const Table& table, const std::vector<size_t>& columns,
                                    const plan::Network& network) {
  std::vector<size_t> text = text_columns(table, columns);
  std::vector<size_t> numbers = columns;
  remove_columns(numbers, text);
  if (numbers.size() > network.input.size() && holds_row_numbers(table, numbers[0])) {
    numbers.erase(numbers.begin());
  }
  const uint32_t outputs = network.outputs();
  if (outputs > 1 && numbers.size() >= network.input.size() + outputs) {
    return {numbers.end() - outputs, numbers.end()};
  }
  std::vector<size_t> named = columns;
  std::erase_if(named, [&](size_t column) {
    return !is_named_one_of(table.columns()[column], {"label", "class", "target"});
  });
  if (named.size() == 1) {
    return named;
  }
  if (text.empty() && numbers.size() == outputs && outputs > 1 && is_autoencoder(network, 0)) {
    return numbers;
  }
  if (numbers.size() > network.input.size() || text.empty()) {
    return {numbers.back()};
  }
  if (text.size() > 1) {
    throw InputError("{}: any of {} could hold the classes; choose one with --target", table.name(),
                     table.titles(text));
  }
  return text;
}

ColumnRoles::Task task_of(const Table& table, const std::vector<size_t>& targets,
                          const plan::Network& network) {
  if (targets.size() == network.outputs()) {
    return ends_in_softmax(network) && targets.size() > 1 ? ColumnRoles::Task::one_hot
                                                          : ColumnRoles::Task::regression;
  }
  if (targets.size() != 1) {
    throw InputError(
        "{}: the network has {}, so --target must name as many columns, or one column of classes, "
        "but it names {}",
        table.name(), counted(network.outputs(), "output"), table.titles(targets));
  }
  return ColumnRoles::Task::classes;
}

/// For a table that has too few columns beside the targets: an autoencoder's targets are its
/// inputs, and several targets may be among the inputs.
void take_targets_as_inputs(const Table& table, std::vector<size_t> columns, ColumnRoles& roles,
                            DataLoad& load) {
  const size_t needed = load.network.input.size();
  if (roles.targets.size() == needed &&
      (!load.request.target_columns.empty() || roles.inputs.size() <= 1)) {
    roles.inputs = roles.targets;
    load.dataset.notices.push_back(fmt::format(
        "{}: the targets are the inputs, so the network reconstructs them", table.name()));
    return;
  }
  drop_spare_columns(table, columns, needed, load.dataset.notices);
  if (columns.size() == needed && !load.request.target_columns.empty()) {
    roles.inputs = columns;
    load.dataset.warnings.push_back(
        fmt::format("{}: the targets {} are inputs too, as the network has {}", table.name(),
                    table.titles(roles.targets), counted(needed, "input")));
  }
}

std::optional<std::vector<size_t>> find_columns(const Table& table, const Meaning& meaning,
                                                const std::vector<Meaning::Column>& wanted) {
  std::multimap<std::string, size_t> by_name;
  for (size_t column = 0; column < table.columns().size(); ++column) {
    by_name.emplace(to_lower(table.columns()[column].name), column);
  }
  std::vector<size_t> found;
  for (const Meaning::Column& column : wanted) {
    const std::string name = to_lower(column.name);
    if (!name.empty() && by_name.count(name) == 1) {
      found.push_back(by_name.find(name)->second);
    } else if (table.width() == meaning.width && column.position < table.width() &&
               (name.empty() || !table.has_header() ||
                name == to_lower(table.columns()[column.position].name))) {
      found.push_back(column.position);
    } else {
      return std::nullopt;
    }
  }
  return found;
}

}  // namespace

std::vector<size_t> used_columns(const Table& table) {
  std::vector<size_t> used;
  for (size_t column = 0; column < table.columns().size(); ++column) {
    if (!table.columns()[column].is_unused) {
      used.push_back(column);
    }
  }
  return used;
}

ColumnRoles assign_roles(const Table& table, DataLoad& load) {
  const DataRequest& request = load.request;
  ColumnRoles roles{.inputs = used_columns(table)};
  if (!request.ignored_columns.empty()) {
    remove_columns(roles.inputs, table.select(request.ignored_columns, "--ignore"));
  }
  if (roles.inputs.size() < 2) {
    throw InputError(
        "{} has {} to use; it needs inputs and a target, with commas, semicolons, "
        "tabs or spaces between them",
        table.name(), counted(roles.inputs.size(), "column"));
  }
  roles.targets = request.target_columns.empty()
                      ? default_targets(table, roles.inputs, load.network)
                      : table.select(request.target_columns, "--target");
  roles.task = task_of(table, roles.targets, load.network);
  const std::vector<size_t> usable = roles.inputs;
  remove_columns(roles.inputs, roles.targets);

  const size_t needed = load.network.input.size();
  drop_spare_columns(table, roles.inputs, needed, load.dataset.notices);
  if (roles.inputs.size() != needed && roles.task == ColumnRoles::Task::regression &&
      roles.targets.size() > 1) {
    take_targets_as_inputs(table, usable, roles, load);
  }
  if (roles.inputs.size() != needed) {
    throw InputError(
        "{}: the network has {}, but beside the target {} the table has {}: {}; "
        "--target and --ignore choose the columns",
        table.name(), counted(needed, "input"), table.titles(roles.targets),
        counted(roles.inputs.size(), "column"), table.titles(roles.inputs));
  }
  if (request.target_columns.empty()) {
    load.dataset.notices.push_back(
        fmt::format("{}: predicting {} from {}; --target chooses otherwise", table.name(),
                    table.titles(roles.targets), table.titles(roles.inputs)));
  }
  return roles;
}

std::optional<ColumnRoles> find_roles(const Table& table, const Meaning& meaning,
                                      const plan::Network& network) {
  const auto inputs = find_columns(table, meaning, meaning.inputs);
  const auto targets = find_columns(table, meaning, meaning.targets);
  if (!inputs || !targets || inputs->size() != network.input.size() ||
      (targets->size() != 1 && targets->size() != network.outputs())) {
    return std::nullopt;
  }
  return ColumnRoles{task_of(table, *targets, network), *inputs, *targets};
}

ColumnRoles recall_roles(const Table& table, DataLoad& load) {
  const DataRequest& request = load.request;
  const Meaning& stored = load.prior.meaning;
  if (const std::optional<ColumnRoles> known = find_roles(table, stored, load.network)) {
    std::vector<size_t> kept = known->inputs;
    if (!request.ignored_columns.empty()) {
      remove_columns(kept, table.select(request.ignored_columns, "--ignore"));
    }
    if (kept == known->inputs &&
        (request.target_columns.empty() ||
         std::ranges::is_permutation(known->targets,
                                     table.select(request.target_columns, "--target")))) {
      return *known;
    }
  }
  ColumnRoles roles = assign_roles(table, load);
  if (const auto inputs = find_columns(table, stored, stored.inputs);
      inputs && std::ranges::is_permutation(*inputs, roles.inputs)) {
    roles.inputs = *inputs;
  }
  return roles;
}

std::vector<Meaning::Column> describe_columns(const Table& table,
                                              const std::vector<size_t>& columns) {
  std::vector<Meaning::Column> described;
  described.reserve(columns.size());
  for (const size_t column : columns) {
    described.push_back({table.columns()[column].name, static_cast<uint32_t>(column)});
  }
  return described;
}

std::string title_of(const Meaning::Column& column) {
  return column.name.empty() ? fmt::format("column {}", column.position + 1) : column.name;
}

std::string titles_of(const std::vector<Meaning::Column>& columns) {
  std::vector<std::string> titles(columns.size());
  std::ranges::transform(columns, titles.begin(), title_of);
  return quoted_list(titles);
}

}  // namespace edgevp::formats
