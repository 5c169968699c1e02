#pragma once

#include <array>
#include <cmath>

#include "covey/distance/recipes.hpp"
#include "covey/kernels/extent.hpp"

/// Checks rows for a metric and puts them in the form that its formula expects.
namespace covey::detail {

/// Scales each row to length 1, after taking its mean off if `centered`.
template <class T>
COVEY_NOINLINE Matrix<T> unit_rows(MatrixView<T> X, bool centered, const char* name,
                                   const Context& context) {
  auto units = Matrix<T>::uninitialized(X.rows, X.cols);
  context.parallel_for(X.rows, 4.0 * double(X.cols), [&](Index begin, Index end) {
    std::vector<double> row(X.cols);
    for (Index i = begin; i < end; ++i) {
      // Taking the first value off is exact under a large offset, where taking the mean off is not.
      const double offset = centered ? X.row(i)[0] : 0;
      double mean = 0, square = 0;
      for (Index j = 0; j < X.cols; ++j) row[j] = X.row(i)[j] - offset;
      const auto [low, high] = kernels<ScanKernels<T>>().extent(X.row(i), X.cols);
      const double largest = std::max(high - offset, offset - low);
      require(centered ? !differ_by_rounding<T>(low, high) : largest > 0, name, " row ", i,
              centered ? " is constant, so its correlation" : " is all zeros, so its angle",
              " with other rows is undefined");
      for (double& x : row) {
        x /= largest;
        mean += x;
      }
      mean = centered ? mean / double(X.cols) : 0;
      for (double& x : row) {
        x -= mean;
        square += x * x;
      }
      const double scale = 1 / std::sqrt(square);
      for (Index j = 0; j < X.cols; ++j) units.row(i)[j] = T(row[j] * scale);
    }
  });
  return units;
}

/// Codes columns for simd::Gower. Ranges span the rows of `ranged`.
template <class T>
COVEY_NOINLINE Matrix<T> gower_rows(MatrixView<T> X, std::span<const MatrixView<T>> ranged,
                                    const Metric& metric, const char* name) {
  require(metric.columns.empty() || std::ssize(metric.columns) == X.cols, "there are ",
          metric.columns.size(), " column kinds for ", X.cols, " columns");
  for (Index position = 0; position < X.rows * X.cols; ++position)
    if (std::isinf(X.data[position]))
      fail_at(X, name, position, "a value must be finite, or NaN if missing");
  Matrix<T> coded(X);
  for (Index j = 0; j < X.cols; ++j) {
    const ColumnKind kind = metric.columns.empty() ? ColumnKind::numeric : metric.columns[j];
    double low = infinity<double>, high = -low;
    for (const auto& rows : ranged)
      for (Index i = 0; i < rows.rows; ++i) {
        const double x = rows.row(i)[j];
        low = std::min(low, x);
        high = std::max(high, x);
      }
    check_overflow<double>(std::max({0.0, -low, high}), 1, false, name);
    const bool varies = high > low && !differ_by_rounding<T>(low, high);
    for (Index i = 0; i < X.rows; ++i) {
      T& x = coded.row(i)[j];
      if (std::isnan(x)) continue;
      if (kind == ColumnKind::numeric) x = varies ? T((x - low) / (high - low)) : 0;
      if (kind == ColumnKind::presence) x = x == 0 ? infinity<T> : 0;  // inf - inf is NaN: no vote
      if (kind == ColumnKind::category && x != std::round(x))
        fail_at(X, name, i * X.cols + j, "a category's code must be a whole number");
    }
  }
  return coded;
}

/// Rows that are ready for the tile kernel: the caller's own wherever the metric allows.
template <class T>
class PreparedRows {
 public:
  /// Gower's ranges span the rows of `ranged`, or X if there are none. If `unchecked` and the
  /// metric reads the rows as they are, accept() is left to the caller.
  COVEY_NOINLINE PreparedRows(MatrixView<T> X, const Metric& metric, const char* name,
                              const Context& context, std::span<const MatrixView<T>> ranged = {},
                              bool unchecked = false)
      : source_(X),
        name_(name),
        kind_(simplified(metric)),
        recipe_(recipe_of<T>(kind_)),
        p_(metric.p),
        context_(context) {
    using enum Preparation;
    check_shape(X, name);
    switch (recipe_.preparation) {
      case none:
        if (!unchecked) accept(extent_of(X.flat(), context));
        break;
      case unit_length:
      case centred_unit_length:
        check_overflow<double>(check_finite(X, name, context), 1, false, name);
        copy_ = unit_rows(X, recipe_.preparation == centred_unit_length, name, context);
        break;
      case zero_or_one:
        check_finite(X, name, context);
        copy_ = Matrix<T>(X);
        for (T& x : copy_.values) x = x != 0;
        break;
      case gower_codes:
        copy_ = gower_rows(X, ranged.empty() ? std::span<const MatrixView<T>>(&X, 1) : ranged,
                           metric, name);
        set_column_weights(metric.column_weights);
    }
  }

  bool is_copy() const { return copy_.rows > 0; }

  /// Checks the extent of rows that are read as they are.
  void accept(Extent<T> extent) {
    const double magnitude = finite_magnitude(source_, name_, extent), dims = double(source_.cols);
    const bool squared = recipe_.growth == Growth::squared;
    // Under a p below 1, the distance exceeds the sum of the differences.
    const double terms = kind_ == MetricKind::minkowski ? std::pow(dims, 1 / p_) : dims;
    if (recipe_.growth != Growth::bounded) check_overflow<T>(magnitude, terms, squared, name_);
    if (squared) squared_magnitude_ = magnitude;
  }

  MatrixView<T> view() const { return is_copy() ? copy_.view() : source_; }
  MetricKind kind() const { return kind_; }
  const Recipe<T>& recipe() const { return recipe_; }
  /// The largest magnitude if differences will be squared, else 0: for check_underflow.
  double squared_magnitude() const { return squared_magnitude_; }

  /// About how many nanoseconds one distance takes.
  double pair_cost() const { return 0.3 + double(source_.cols) * recipe_.cost_per_column; }

  /// See Tile for the arguments. Under Gower's metric, a pair with nothing to compare gives NaN.
  COVEY_NOINLINE void measure(std::span<const Row> rows, const T* panels, Index begin, Index end,
                              bool triangle, T* const* out) const {
    const Index count = std::ssize(rows);
    COVEY_ASSERT(count <= max_block_rows);
    std::array<const T*, max_block_rows> pointers;
    for (Index r = 0; r < count; ++r) pointers[r] = view().row(rows[r]);
    // Long rows go in pieces of columns, with a chance to cancel after each.
    constexpr double piece_cost = 2e6;
    const Index piece = round_up(1 + Index(piece_cost / (double(count) * pair_cost())), 64);
    for (Index left = begin; left < end; left += piece) {
      std::array<T*, max_block_rows> starts;
      for (Index r = 0; r < count; ++r)
        starts[r] = left == begin ? out[r] : out[r] + (left - begin) - (triangle ? r : 0);
      recipe_.kernel({.dims = source_.cols,
                      .rows = pointers.data(),
                      .row_count = count,
                      .panels = panels,
                      .begin = left,
                      .end = std::min(end, left + piece),
                      .triangle = triangle && left == begin,
                      .out = starts.data(),
                      .p = T(p_),
                      .column_weights = column_weights_.data()});
      if (left + piece < end) context_.poll();
    }
  }

  /// The same, but such a pair is an error. `column_row` names a column in its message.
  template <class ColumnRow>
  void measure(std::span<const Row> rows, const T* panels, Index begin, Index end, bool triangle,
               T* const* out, ColumnRow column_row) const {
    measure(rows, panels, begin, end, triangle, out);
    const Index count = std::ssize(rows);
    if (kind() != MetricKind::gower) return;
    for (Index r = 0; r < count; ++r) {
      const Index first = begin + (triangle ? r : 0);
      if (first >= end || !std::isnan(kernels<ScanKernels<T>>().extent(out[r], end - first).low))
        continue;
      for (Index c = first; c < end; ++c) {
        if (!std::isnan(out[r][c - first])) continue;
        const auto [row, is_itself] = column_row(rows[r], c);
        require(
            is_itself, "rows ", rows[r], " and ", row,
            " have no column that both can be compared on, so their Gower distance is undefined");
        out[r][c - first] = 0;
      }
    }
  }

  /// The most rows in one call of `measure`. More reuse the columns better and balance worse.
  static constexpr Index max_block_rows = 32;

 private:
  COVEY_COLD void set_column_weights(std::vector<double> weights) {
    if (weights.empty()) weights.assign(source_.cols, 1);
    require(std::ssize(weights) == source_.cols, "column_weights has ", weights.size(),
            " entries for ", source_.cols, " columns");
    const double largest = *std::ranges::max_element(weights);
    for (const double weight : weights) {
      require(weight >= 0 && largest > 0 && std::isfinite(largest),
              "column_weights must be finite, non-negative and not all zero");
      column_weights_.push_back(T(weight / largest));
    }
  }

  MatrixView<T> source_;
  const char* name_;
  MetricKind kind_;
  Recipe<T> recipe_;
  double p_;
  const Context& context_;
  Matrix<T> copy_;
  std::vector<T> column_weights_;
  double squared_magnitude_ = 0;
};

}  // namespace covey::detail
