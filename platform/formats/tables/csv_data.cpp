// A CSV file as data: its rows are split, and its columns standardised by the training rows.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "models/common/error.h"
#include "platform/formats/tables/csv_roles.h"
#include "sw/plan/names.h"
#include "sw/plan/random.h"

namespace edgevp::formats {
namespace {

using Task = ColumnRoles::Task;

/// Reads some columns as floats. Until `standardise`, a value is kept as its distance from the
/// first row's, so that a large offset, as of a timestamp, costs no precision.
class NumericColumns {
 public:
  void append_row(const Table& table, const std::vector<size_t>& columns, std::vector<float>& to) {
    for (size_t index = 0; index < columns.size(); ++index) {
      const double value = table.number(columns[index]);
      if (std::abs(value) > kMaxMagnitude) {
        table.refuse(columns[index],
                     fmt::format("{} is beyond the limit of {}", value, kMaxMagnitude));
      }
      if (index == scales_.size()) {
        scales_.push_back({table.title(columns[index]), value});
      }
      to.push_back(static_cast<float>(value - scales_[index].mean));
    }
  }

  /// Gives each column of `train` a mean of 0 and, unless it is constant, a deviation of 1.
  std::vector<ColumnScale> standardise(std::vector<float>& train, std::vector<float>& test) {
    const size_t width = scales_.size();
    const size_t rows = train.size() / width;
    std::vector<double> means(width);
    std::vector<double> squares(width);
    for_each_value(train, [&](float value, size_t column) { means[column] += value; });
    for (double& mean : means) {
      mean /= static_cast<double>(rows);
    }
    for_each_value(train, [&](float value, size_t column) {
      squares[column] += (value - means[column]) * (value - means[column]);
    });
    for (size_t column = 0; column < width; ++column) {
      const auto deviation =
          static_cast<float>(std::sqrt(squares[column] / static_cast<double>(rows)));
      scales_[column].mean += means[column];
      scales_[column].scale = std::isnormal(deviation) ? deviation : 1;
    }
    for (std::vector<float>* values : {&train, &test}) {
      for_each_value(*values, [&](float& value, size_t column) {
        value = static_cast<float>(std::clamp((value - means[column]) / scales_[column].scale,
                                              -kMaxMagnitude, kMaxMagnitude));
      });
    }
    return std::move(scales_);
  }

 private:
  static constexpr double kMaxMagnitude = 1e30;

  template <typename Visit>
  void for_each_value(std::vector<float>& values, Visit visit) const {
    for (size_t row = 0; row < values.size(); row += scales_.size()) {
      for (size_t column = 0; column < scales_.size(); ++column) {
        visit(values[row + column], column);
      }
    }
  }

  std::vector<ColumnScale> scales_;
};

/// Collects the classes of a column, which are told apart by value or, ignoring case, by name.
class ClassColumn {
 public:
  explicit ClassColumn(uint32_t outputs) : outputs_(outputs) {}

  /// A provisional label, which `finish` replaces.
  uint32_t read(const Table& table, size_t column) {
    const std::string& text = table.text(column);
    const Key key =
        table.columns()[column].is_numeric ? Key{table.number(column), ""} : Key{0, to_lower(text)};
    const auto [entry, is_new] = provisional_.emplace(key, names_.size());
    if (is_new && names_.size() == outputs_) {
      table.refuse(column,
                   fmt::format("{} is one class more than the network's {}, after {}; for a "
                               "regression, --target names a column for each output",
                               in_quotes(text), counted(outputs_, "output"), quoted_list(names_)));
    }
    if (is_new) {
      names_.push_back(text);
    }
    return entry->second;
  }

  /// Numbers from 0 that fit the outputs are kept. Other classes are numbered in sorted order.
  void finish(Dataset& dataset, std::string_view file) const {
    if (names_.size() < 2) {
      throw InputError("{}: every row is of class {}; is --target the right column?", file,
                       quoted_list(names_));
    }
    const bool are_indices = std::ranges::all_of(provisional_, [&](const auto& entry) {
      const auto& [value, name] = entry.first;
      return name.empty() && value >= 0 && value < outputs_ && value == std::floor(value);
    });
    std::vector<uint32_t> labels(names_.size());
    uint32_t rank = 0;
    for (const auto& [key, provisional] : provisional_) {
      labels[provisional] = are_indices ? static_cast<uint32_t>(key.first) : rank++;
      if (!are_indices) {
        dataset.class_names.push_back(names_[provisional]);
      }
    }
    for (Split* split : {&dataset.train, &dataset.test}) {
      for (uint32_t& label : split->labels) {
        label = labels[label];
      }
    }
    if (names_.size() < outputs_) {
      dataset.notices.push_back(fmt::format("{} has {}, and the network has {} outputs", file,
                                            counted(names_.size(), "class"), outputs_));
    }
  }

 private:
  using Key = std::pair<double, std::string>;

  uint32_t outputs_;
  std::map<Key, uint32_t> provisional_;
  std::vector<std::string> names_;
};

uint32_t read_one_hot(const Table& table, const std::vector<size_t>& columns) {
  const auto value_is = [&](double wanted) {
    return [&table, wanted](size_t column) { return table.number(column) == wanted; };
  };
  const auto hot = std::ranges::find_if(columns, value_is(1));
  if (hot == columns.end() ||
      std::ranges::count_if(columns, value_is(0)) + 1 != std::ssize(columns)) {
    throw InputError(
        "{}:{}: for a softmax, one of {} must be 1 and the others 0; for a regression, "
        "end the network with a [cost] layer instead",
        table.name(), table.line(), table.titles(columns));
  }
  return hot - columns.begin();
}

/// Marks the rows whose indices have the lowest hashes: the same ones for every seed, and spread
/// over the file however it is sorted.
std::vector<bool> choose_held_out(uint32_t rows, double share) {
  const auto count = static_cast<uint32_t>(
      share == 0 || rows < 2 ? 0 : std::clamp(std::round(rows * share), 1.0, rows - 1.0));
  std::vector<uint32_t> order(rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::nth_element(order, order.begin() + count, {},
                           [](uint32_t row) { return plan::mix64(row + uint64_t{1}); });
  std::vector<bool> is_held_out(rows);
  for (const uint32_t row : std::span(order).first(count)) {
    is_held_out[row] = true;
  }
  return is_held_out;
}

/// Moves the marked rows of `from` to `to`, and closes the gaps.
template <typename Value>
void move_rows(const std::vector<bool>& is_moved, std::vector<Value>& from,
               std::vector<Value>& to) {
  const size_t width = from.size() / is_moved.size();
  to.reserve(width * std::count(is_moved.begin(), is_moved.end(), true));
  size_t kept = 0;
  for (size_t row = 0; row < is_moved.size(); ++row) {
    for (size_t at = row * width; at < (row + 1) * width; ++at) {
      Value value = std::move(from[at]);
      (is_moved[row] ? to.emplace_back() : from[kept++]) = std::move(value);
    }
  }
  from.resize(kept);
}

void keep_first(Split& split, uint32_t limit) {
  const auto rows = static_cast<uint32_t>(split.names.size());
  split.count = std::min(limit, rows);
  split.available = limit == 0 ? 0 : rows;
  if (split.count < rows) {
    const auto shorten = [&](auto& values) {
      values.resize(values.size() / rows * split.count);
      values.shrink_to_fit();
    };
    shorten(split.features);
    shorten(split.targets);
    shorten(split.labels);
    shorten(split.names);
  }
}

/// Darknet's default activation, logistic, is one of those that cannot give a standardised target.
void warn_of_last_activation(const plan::Network& network, Notices& warnings) {
  const std::span<const plan::Layer> layers = network.used_layers();
  const auto last = std::find_if(layers.rbegin(), layers.rend(),
                                 [](const plan::Layer& layer) { return layer.has_weights(); });
  if (last != layers.rend() && last->activation != plan::Activation::linear) {
    warnings.push_back(fmt::format(
        "a regression's targets are standardised, so they lie on both sides of 0 and beyond 1, and "
        "the last activation, {}, may not reach them; use activation=linear, or for classes an "
        "output for each and a [softmax]",
        plan::name_of(last->activation)));
  }
}

class CsvReader {
 public:
  CsvReader(const std::filesystem::path& path, DataLoad& load)
      : load_(load),
        dataset_(load.dataset),
        table_(path, dataset_.notices),
        roles_(assign_roles(table_, load)),
        classes_(load.network.outputs()) {}

  void read() {
    Split& train = dataset_.train;
    Split& test = dataset_.test;
    read_rows(table_, train);
    if (load_.request.test_file.empty()) {
      hold_out_rows();
    } else {
      read_test_file();
    }

    dataset_.input_columns = inputs_.standardise(train.features, test.features);
    if (roles_.task == Task::regression) {
      dataset_.target_columns = targets_.standardise(train.targets, test.targets);
      warn_of_last_activation(load_.network, dataset_.warnings);
    } else if (roles_.task == Task::classes) {
      classes_.finish(dataset_, table_.name());
    } else {
      for (const size_t column : roles_.targets) {
        dataset_.class_names.push_back(table_.title(column));
      }
    }
    keep_first(train, load_.request.max_train);
    keep_first(test, load_.request.max_test);
  }

 private:
  void read_rows(Table& table, Split& split) {
    constexpr size_t kMaxRows = 50'000'000;
    while (table.next_row()) {
      if (split.names.size() == kMaxRows) {
        throw InputError("{} has more than {} rows, the limit for a table", table.name(), kMaxRows);
      }
      load_.check_size(table.name(), split.names.size() + 1, sizeof(float));
      split.names.push_back(std::to_string(table.line()));
      inputs_.append_row(table, roles_.inputs, split.features);
      if (roles_.task == Task::regression) {
        targets_.append_row(table, roles_.targets, split.targets);
      } else {
        split.labels.push_back(roles_.task == Task::classes
                                   ? classes_.read(table, roles_.targets[0])
                                   : read_one_hot(table, roles_.targets));
      }
    }
    if (split.names.empty()) {
      throw InputError("{} has no rows below its header", table.name());
    }
  }

  void hold_out_rows() {
    Split& train = dataset_.train;
    Split& test = dataset_.test;
    const std::vector<bool> is_held_out =
        choose_held_out(train.names.size(), load_.request.held_out);
    move_rows(is_held_out, train.features, test.features);
    move_rows(is_held_out, train.targets, test.targets);
    move_rows(is_held_out, train.labels, test.labels);
    move_rows(is_held_out, train.names, test.names);
  }

  void read_test_file() {
    Table other(load_.request.test_file, dataset_.notices);
    for (const std::vector<size_t>* columns : {&roles_.inputs, &roles_.targets}) {
      for (const size_t column : *columns) {
        if (column >= other.columns().size() ||
            to_lower(other.title(column)) != to_lower(table_.title(column))) {
          throw InputError(
              "{} must have the columns of {} in their order, but its column {} is not {}",
              other.name(), table_.name(), column + 1, in_quotes(table_.title(column)));
        }
      }
    }
    read_rows(other, dataset_.test);
  }

  DataLoad& load_;
  Dataset& dataset_;
  Table table_;
  ColumnRoles roles_;
  NumericColumns inputs_;
  NumericColumns targets_;
  ClassColumn classes_;
};

}  // namespace

void load_csv(const std::filesystem::path& path, DataLoad& load) {
  const double share = load.request.held_out;
  if (std::isnan(share) || share < 0 || share >= 1) {
    throw InputError("--held-out is a share of the rows, at least 0 and below 1, not {}", share);
  }
  CsvReader(path, load).read();
}

}  // namespace edgevp::formats
