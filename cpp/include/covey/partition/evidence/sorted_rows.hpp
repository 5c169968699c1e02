#pragma once

#include "covey/core/context.hpp"

namespace covey::detail {

/// The distinct rows in lexicographic order, each with the weight of all its copies. That order is
/// the same in any units and for any order of the input, so whatever is computed from it is too.
template <class T>
class SortedRows {
 public:
  SortedRows(MatrixView<T> X, Weights weights, const Context& context)
      : rows_(0, X.cols), place_of_(X.rows) {
    require_memory(double(X.rows) * (double(X.cols) * sizeof(T) + 32), "the sorted rows");
    rows_.values.reserve(X.rows * X.cols);
    for (const Entry& entry : sorted(X, context)) {
      const T* row = X.row(entry.row);
      if (rows_.rows == 0 || !std::equal(row, row + X.cols, rows_.row(rows_.rows - 1))) {
        rows_.append(row);
        weights_.push_back(0);
        if (rows_.rows % 4096 == 0) context.poll();
      }
      weights_.back() += weight_of(weights, entry.row);
      place_of_[entry.row] = Row(rows_.rows - 1);
    }
    distinct_ = std::ranges::count_if(weights_, [](double weight) { return weight > 0; });
    copies_ = effective_rows(weights, X.rows);
    if (std::ranges::count(weights_, 1.0) == rows_.rows) weights_.clear();
  }

  MatrixView<T> view() const { return rows_.view(); }
  Weights weights() const { return weights_; }
  /// How many of the rows have any weight.
  Index distinct() const { return distinct_; }
  /// How many observations they stand for.
  Index copies() const { return copies_; }

  /// Labels of the sorted rows as labels of the input's.
  Labels unsorted(const Labels& labels) const {
    Labels result(place_of_.size());
    std::ranges::transform(place_of_, result.begin(), [&](Row place) { return labels[place]; });
    return result;
  }

 private:
  /// The first value settles most comparisons without a visit to the row.
  struct Entry {
    T first_value;
    Row row;
  };

  static std::vector<Entry> sorted(MatrixView<T> X, const Context& context) {
    std::vector<Entry> entries(X.rows);
    for (Row i = 0; i < X.rows; ++i) entries[i] = {.first_value = X.row(i)[0], .row = i};
    Index comparisons = 0;
    std::sort(entries.begin(), entries.end(), [&](const Entry& a, const Entry& b) {
      ++comparisons;
      if (comparisons % 65536 == 0) context.poll();
      if (a.first_value != b.first_value) return a.first_value < b.first_value;
      return std::lexicographical_compare(X.row(a.row), X.row(a.row + 1), X.row(b.row),
                                          X.row(b.row + 1));
    });
    return entries;
  }

  Matrix<T> rows_;
  std::vector<double> weights_;
  Buffer<Row> place_of_;
  Index distinct_, copies_;
};

}  // namespace covey::detail
