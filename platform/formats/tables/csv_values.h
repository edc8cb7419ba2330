/// The cells of a table's rows as a network's values and classes.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "platform/formats/meaning.h"
#include "platform/formats/tables/table.h"

namespace edgevp::formats {

using RowIndices = std::vector<uint32_t>;

/// Some columns of numbers, in the table's units.
class NumericColumns {
 public:
  void append_row(const Table& table, const std::vector<size_t>& columns);

  /// Sets each column's mean and, unless it is constant, its deviation over the rows. Returns the
  /// rows, standardised.
  std::vector<float> standardise(const RowIndices& rows, std::span<Meaning::Column> columns) const;
  /// The rows, by the means and scales that the columns have.
  std::vector<float> scaled(const RowIndices& rows, std::span<const Meaning::Column> columns) const;

  uint32_t checksum() const;

 private:
  std::vector<double> values_;
};

/// Collects the classes of a column, which are told apart by value or, ignoring case, by name.
class ClassColumn {
 public:
  /// Refuses a class beyond the first `limit`.
  void append_row(const Table& table, size_t column, uint32_t limit);

  /// Numbers by value, names ignoring case.
  std::vector<Meaning::Class> sorted() const;
  /// For each row, the one of `labels` that stands where its class does in `sorted`.
  std::vector<uint32_t> label_rows(std::span<const uint32_t> labels) const;

 private:
  std::map<std::pair<double, std::string>, uint32_t> first_seen_;  ///< Indices into `names_`.
  std::vector<std::string> names_;
  std::vector<uint32_t> rows_;
};

/// Which of the columns holds the current row's 1.
uint32_t read_one_hot(const Table& table, const std::vector<size_t>& columns);

}  // namespace edgevp::formats
