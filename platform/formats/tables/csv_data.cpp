// A CSV file as data: its rows are split, and mean what they meant to the weights, if that is
// known.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/common/error.h"
#include "platform/formats/classes.h"
#include "platform/formats/tables/csv_roles.h"
#include "platform/formats/tables/csv_values.h"
#include "sw/plan/names.h"
#include "sw/plan/random.h"

namespace edgevp::formats {
namespace {

using Task = ColumnRoles::Task;

/// All the rows of one file.
struct Samples {
  std::vector<uint64_t> lines;
  NumericColumns inputs;
  NumericColumns targets;
  std::vector<uint32_t> labels;
};

struct Division {
  RowIndices kept;
  RowIndices held_out;
};

/// Holds out the rows whose indices have the lowest hashes: the same ones for every seed, and
/// spread over the file however it is sorted.
Division divide_rows(const Samples& samples, double share) {
  const auto rows = static_cast<uint32_t>(samples.lines.size());
  const auto count = static_cast<uint32_t>(
      share == 0 || rows < 2 ? 0 : std::clamp(std::round(rows * share), 1.0, rows - 1.0));
  RowIndices order(rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::nth_element(order, order.begin() + count, {},
                           [](uint32_t row) { return plan::mix64(row + uint64_t{1}); });
  Division division{{order.begin() + count, order.end()}, {order.begin(), order.begin() + count}};
  std::ranges::sort(division.kept);
  std::ranges::sort(division.held_out);
  return division;
}

RowIndices all_rows(const Samples& samples) {
  return divide_rows(samples, 0).kept;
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
        "the last activation, {}, may not reach them; use activation=linear or --raw, or for "
        "classes an output for each and a [softmax]",
        plan::name_of(last->activation)));
  }
}

std::vector<ColumnScale> scales_of(const std::vector<Meaning::Column>& columns) {
  std::vector<ColumnScale> scales;
  scales.reserve(columns.size());
  for (const Meaning::Column& column : columns) {
    scales.push_back({title_of(column), column.mean, column.scale});
  }
  return scales;
}

class CsvReader {
 public:
  CsvReader(const std::filesystem::path& path, DataLoad& load)
      : load_(load),
        request_(load.request),
        dataset_(load.dataset),
        meaning_(dataset_.meaning),
        stored_(load.prior.meaning),
        only_tests_(!load.is_for_training() && !stored_.inputs.empty()),
        table_(only_tests_ && has_test_file() ? request_.test_file : path, dataset_.notices,
               stored_.numbers),
        roles_(recall_roles(table_, load)) {}

  void read() {
    adopt_meaning();
    const Samples samples = read_rows(table_, roles_, !(only_tests_ && keeps_classes_));
    meaning_.table_checksum = samples.inputs.checksum();
    if (only_tests_) {
      dataset_.test = take(samples, rows_to_test(samples));
    } else {
      meaning_.held_out = share_held_out_in_training();
      take_training_rows(samples, divide_rows(samples, meaning_.held_out).kept);
      dataset_.test = has_test_file() ? read_test_file()
                                      : take(samples, divide_rows(samples, test_share()).held_out);
    }

    dataset_.input_columns = scales_of(meaning_.inputs);
    if (roles_.task == Task::regression) {
      dataset_.target_columns = scales_of(meaning_.targets);
    } else {
      review_classes(load_, !only_tests_);
    }
    report_scaling();
    keep_first(dataset_.train, request_.max_train);
    keep_first(dataset_.test, request_.max_test);
  }

 private:
  bool has_test_file() const { return !request_.test_file.empty(); }

  /// Describes the table, and takes over all that the weights' own table had settled.
  void adopt_meaning() {
    if (request_.raw && !stored_.inputs.empty() && !stored_.is_raw) {
      throw InputError("--raw does not suit {}: by {}, it was trained on standardised values",
                       load_.prior.weights, meaning_file(load_.prior.weights).string());
    }
    meaning_.is_raw = request_.raw || stored_.is_raw;
    meaning_.width = table_.width();
    meaning_.numbers = table_.number_format();
    meaning_.inputs = describe_columns(table_, roles_.inputs);
    meaning_.targets = describe_columns(table_, roles_.targets);
    keeps_inputs_ = adopt_scales(stored_.inputs, meaning_.inputs, "inputs");
    if (roles_.task != Task::regression) {
      keeps_classes_ = adopt_classes(load_);
    } else if (keeps_outputs(load_) && stored_.classes.empty()) {
      keeps_targets_ = adopt_scales(stored_.targets, meaning_.targets, "targets");
    }
    if (only_tests_ && !keeps_classes_ && !keeps_targets_) {
      throw InputError("{} was trained to predict {}, not {}", load_.prior.weights,
                       titles_of(stored_.targets), titles_of(meaning_.targets));
    }
  }

  bool adopt_scales(const std::vector<Meaning::Column>& stored,
                    std::vector<Meaning::Column>& columns, std::string_view role) {
    const auto is_same = [](const Meaning::Column& a, const Meaning::Column& b) {
      return a.name.empty() || b.name.empty() || to_lower(a.name) == to_lower(b.name);
    };
    if (stored.empty()) {
      return false;
    }
    if (!std::ranges::equal(stored, columns, is_same)) {
      const std::string difference =
          fmt::format("{} was trained with the {} {}, but {} gives {}", load_.prior.weights, role,
                      titles_of(stored), table_.name(), titles_of(columns));
      if (!only_tests_) {
        dataset_.warnings.push_back(difference + ", whose own statistics are used");
        return false;
      }
      if (stored.size() != columns.size() || &columns == &meaning_.inputs) {
        throw InputError("{}; name the columns alike", difference);
      }
      dataset_.warnings.push_back(difference + ", taken to be the same");
    }
    for (size_t index = 0; index < columns.size(); ++index) {
      columns[index].mean = stored[index].mean;
      columns[index].scale = stored[index].scale;
    }
    return true;
  }

  Samples read_rows(Table& table, const ColumnRoles& roles, bool defines_classes) {
    constexpr size_t kMaxRows = 50'000'000;
    Samples samples;
    ClassColumn classes;
    while (table.next_row()) {
      if (samples.lines.size() == kMaxRows) {
        throw InputError("{} has more than {} rows, the limit for a table", table.name(), kMaxRows);
      }
      load_.check_size(table.name(), samples.lines.size() + 1, sizeof(float));
      samples.lines.push_back(table.line());
      samples.inputs.append_row(table, roles.inputs);
      if (roles.task == Task::regression) {
        samples.targets.append_row(table, roles.targets);
      } else if (roles.task == Task::classes) {
        classes.append_row(table, roles.targets[0],
                           defines_classes ? load_.network.outputs() : UINT32_MAX);
      } else {
        samples.labels.push_back(read_one_hot(table, roles.targets));
      }
    }
    if (samples.lines.empty()) {
      throw InputError("{} has no rows below its header", table.name());
    }
    if (roles.task == Task::classes) {
      samples.labels = classes.label_rows(number_column(classes.sorted(), defines_classes));
    } else if (roles.task == Task::one_hot) {
      const std::vector<uint32_t> labels = number_one_hot_columns(defines_classes);
      for (uint32_t& label : samples.labels) {
        label = labels[label];
      }
    }
    return samples;
  }

  std::vector<uint32_t> number_column(const std::vector<Meaning::Class>& found, bool may_add) {
    const uint32_t outputs = load_.network.outputs();
    if (may_add && !keeps_classes_ && found.size() < 2) {
      throw InputError("{}: every row is of class {}; is --target the right column?", table_.name(),
                       in_quotes(found[0].name));
    }
    if (may_add && found.size() < outputs) {
      dataset_.notices.push_back(fmt::format("{} has {}, and the network has {} outputs",
                                             table_.name(), counted(found.size(), "class"),
                                             outputs));
    }
    return number_classes(found, {.may_add = may_add, .ignores_case = true}, load_);
  }

  std::vector<uint32_t> number_one_hot_columns(bool may_add) {
    std::vector<Meaning::Class> found;
    found.reserve(meaning_.targets.size());
    for (const Meaning::Column& column : meaning_.targets) {
      found.push_back({title_of(column)});
    }
    // Columns without names, or with one name twice, are told apart by their order alone.
    if (keeps_classes_ && table_.has_header() && !stored_.targets.empty() &&
        !stored_.targets[0].name.empty() &&
        !std::ranges::equal(found, meaning_.classes, {}, &Meaning::Class::name,
                            &Meaning::Class::name)) {
      return number_classes(found, {.may_add = may_add, .ignores_case = true}, load_);
    }
    if (!keeps_classes_) {
      meaning_.classes = found;
    }
    std::vector<uint32_t> labels(found.size());
    std::iota(labels.begin(), labels.end(), 0);
    return labels;
  }

  /// For weights without a meaning, the table is taken to be their training table.
  double share_held_out_in_training() const {
    if (load_.is_for_training() || load_.prior.weights.empty()) {
      return has_test_file() ? 0 : request_.held_out;
    }
    return has_test_file() && request_.names_held_out()
               ? request_.held_out
               : load_.prior.held_out.value_or(request_.held_out);
  }

  /// The share of the training table to test on: unless the request says, what training left.
  double test_share() {
    const double unseen = only_tests_ ? stored_.held_out : meaning_.held_out;
    const double share = request_.names_held_out() || unseen == 0 ? request_.held_out : unseen;
    if (share > unseen) {
      dataset_.warnings.push_back(fmt::format(
          "the test includes rows of {} that {} was trained on; --test-data gives others",
          table_.name(), load_.prior.weights));
    }
    return share;
  }

  RowIndices rows_to_test(const Samples& samples) {
    if (has_test_file()) {
      return all_rows(samples);
    }
    if (meaning_.table_checksum == stored_.table_checksum) {
      return divide_rows(samples, test_share()).held_out;
    }
    if (request_.names_held_out()) {
      return divide_rows(samples, request_.held_out).held_out;
    }
    dataset_.notices.push_back(
        fmt::format("{} is not the table that {} was trained on, so all its rows are tested",
                    table_.name(), load_.prior.weights));
    return all_rows(samples);
  }

  static Split name_and_label(const Samples& samples, const RowIndices& rows) {
    Split split;
    for (const uint32_t row : rows) {
      split.names.push_back(std::to_string(samples.lines[row]));
      if (!samples.labels.empty()) {
        split.labels.push_back(samples.labels[row]);
      }
    }
    return split;
  }

  Split take(const Samples& samples, const RowIndices& rows) const {
    Split split = name_and_label(samples, rows);
    split.features = samples.inputs.scaled(rows, meaning_.inputs);
    if (roles_.task == Task::regression) {
      split.targets = samples.targets.scaled(rows, meaning_.targets);
    }
    return split;
  }

  void take_training_rows(const Samples& samples, const RowIndices& rows) {
    const auto values = [&](const NumericColumns& from, auto& columns, bool is_settled) {
      return is_settled || meaning_.is_raw ? from.scaled(rows, columns)
                                           : from.standardise(rows, columns);
    };
    Split& train = dataset_.train = name_and_label(samples, rows);
    train.features = values(samples.inputs, meaning_.inputs, keeps_inputs_);
    if (roles_.task == Task::regression) {
      train.targets = values(samples.targets, meaning_.targets, keeps_targets_);
    }
  }

  Split read_test_file() {
    Table other(request_.test_file, dataset_.notices, meaning_.numbers);
    const std::optional<ColumnRoles> roles = find_roles(other, meaning_, load_.network);
    if (!roles) {
      throw InputError("{} must have the columns {} and {} of {}, but it has {}", other.name(),
                       titles_of(meaning_.inputs), titles_of(meaning_.targets), table_.name(),
                       other.titles(used_columns(other)));
    }
    const Samples samples = read_rows(other, *roles, false);
    return take(samples, all_rows(samples));
  }

  void report_scaling() {
    const std::string& weights = load_.prior.weights;
    const bool is_regression = roles_.task == Task::regression;
    const char* values = is_regression ? "inputs and targets" : "inputs";
    if (meaning_.is_raw) {
      dataset_.notices.push_back(fmt::format("{} are taken raw, not standardised", values));
    } else if (keeps_inputs_) {
      dataset_.notices.push_back(fmt::format("{} are standardised as in the training of {}",
                                             keeps_targets_ ? values : "inputs", weights));
    } else {
      dataset_.notices.push_back(fmt::format(
          "{} are standardised by the mean and deviation of {} of {}; --raw takes them as they are",
          values, counted(dataset_.train.names.size(), "row"), table_.name()));
    }
    if (is_regression && !meaning_.is_raw) {
      warn_of_last_activation(load_.network, dataset_.warnings);
    }

    const bool has_sorted_classes =
        roles_.task == Task::classes && !keeps_classes_ && meaning_.classes[0].value != 0;
    if (!weights.empty() && stored_.inputs.empty() && (!meaning_.is_raw || has_sorted_classes)) {
      const bool is_guess = !load_.is_for_training() && !meaning_.is_raw && has_test_file() &&
                            !load_.prior.held_out && !request_.names_held_out();
      dataset_.warnings.push_back(fmt::format(
          "no {} describes a table, so {} must be the one that the weights were trained on{}",
          meaning_file(weights).string(), table_.name(),
          is_guess ? "; if that was on all its rows, as with --test-data, add --held-out 0" : ""));
    }
  }

  DataLoad& load_;
  const DataRequest& request_;
  Dataset& dataset_;
  Meaning& meaning_;
  const Meaning& stored_;
  bool only_tests_;  ///< The weights bring their meaning, so no training rows are needed.
  Table table_;
  ColumnRoles roles_;
  bool keeps_inputs_ = false;
  bool keeps_targets_ = false;
  bool keeps_classes_ = false;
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
