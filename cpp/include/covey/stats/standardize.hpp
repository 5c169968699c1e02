#pragma once

#include <cmath>

#include "covey/core/reduction.hpp"
#include "covey/kernels/extent.hpp"

namespace covey {

/// What each column is brought to.
enum class Scaling {
  zscore,  // mean 0 and population standard deviation 1
  range,   // from 0 to 1
  robust   // median 0 and interquartile range 1
};

/// Column j becomes (x - center[j]) / scale[j].
struct ColumnScales {
  std::vector<double> center, scale;
};

namespace detail {

/// With linear interpolation between order statistics. Reorders the values.
inline double quantile(std::vector<double>& values, double share) {
  const double position = share * double(values.size() - 1);
  const auto below = values.begin() + Index(position);
  std::nth_element(values.begin(), below, values.end());
  const double above =
      below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return *below + (above - *below) * (position - std::floor(position));
}

/// Folds step(total, value, column) down every column. merge(a, b) joins the totals of two shards.
template <class T, class Step, class Merge>
std::vector<double> fold_columns(MatrixView<T> X, double start, const Context& context, Step step,
                                 Merge merge) {
  const auto fresh = [&] { return std::vector<double>(X.cols, start); };
  std::vector<double> all = fresh();
  const Reduction reduction(
      X.rows, {.work = double(X.rows * X.cols) / 2, .per_state = 16 * double(X.cols)}, context);
  reduction.run(
      fresh,
      [&](std::vector<double>& shard, Index begin, Index end) {
        std::vector<double> totals = shard;  // shards' own may share a cache line
        for (Index i = begin; i < end; ++i)
          for (Index j = 0; j < X.cols; ++j) totals[j] = step(totals[j], double(X.row(i)[j]), j);
        shard = std::move(totals);
      },
      [&](const std::vector<double>& shard) {
        std::ranges::transform(all, shard, all.begin(), merge);
      });
  return all;
}

}  // namespace detail

/// A column with no spread, or none beyond rounding, gets scale 1, and so becomes 0.
template <Real T>
ColumnScales column_scales(MatrixView<T> X, Scaling method, const Context& context = Context{}) {
  const double n = double(X.rows);
  detail::check_overflow<double>(detail::check_finite(X, "X", context), n, false, "X");
  const auto lower = [](double a, double b, auto...) { return std::min(a, b); };
  const auto higher = [](double a, double b, auto...) { return std::max(a, b); };
  const std::vector<double> low =
      detail::fold_columns(X, detail::infinity<double>, context, lower, lower);
  const std::vector<double> high =
      detail::fold_columns(X, -detail::infinity<double>, context, higher, higher);
  std::vector<double> center = low, scale(X.cols);
  std::ranges::transform(high, low, scale.begin(), std::minus{});

  if (method == Scaling::zscore) {
    const auto add = [low = low.data()](double sum, double x, Index j) {
      return sum + (x - low[j]);
    };
    const std::vector<double> sums = detail::fold_columns(X, 0, context, add, std::plus{});
    // In units of its range, no column's squares overflow or underflow.
    std::vector<double> per_range(X.cols);
    for (Index j = 0; j < X.cols; ++j) {
      center[j] += sums[j] / n;
      per_range[j] = 1 / std::max(scale[j], std::numeric_limits<double>::min());
    }
    const auto add_square = [mean = center.data(), unit = per_range.data()](double sum, double x,
                                                                            Index j) {
      const double deviation = (x - mean[j]) * unit[j];
      return sum + deviation * deviation;
    };
    const std::vector<double> squares =
        detail::fold_columns(X, 0, context, add_square, std::plus{});
    for (Index j = 0; j < X.cols; ++j) scale[j] = std::sqrt(squares[j] / n) / per_range[j];
  } else if (method == Scaling::robust) {
    context.parallel_for(X.cols, 30 * n, [&](Index begin, Index end) {
      std::vector<double> column(X.rows);
      for (Index j = begin; j < end; ++j) {
        for (Index i = 0; i < X.rows; ++i) column[i] = X.row(i)[j];
        center[j] = detail::quantile(column, 0.5);
        const double first = detail::quantile(column, 0.25), third = detail::quantile(column, 0.75);
        scale[j] = detail::differ_by_rounding<T>(first, third) ? 1 : third - first;
      }
    });
  }
  for (Index j = 0; j < X.cols; ++j)
    if (detail::differ_by_rounding<T>(low[j], high[j])) scale[j] = 1;
  return {.center = std::move(center), .scale = std::move(scale)};
}

/// X with each column shifted and scaled as `scales` says.
template <Real T>
Matrix<T> standardize(MatrixView<T> X, const ColumnScales& scales,
                      const Context& context = Context{}) {
  detail::require(std::ssize(scales.center) == X.cols && std::ssize(scales.scale) == X.cols,
                  "X has ", X.cols, " columns and the scales have ", scales.center.size());
  detail::check_finite(X, "X", context);
  detail::require_memory(double(X.rows) * double(X.cols) * sizeof(T), "the standardized copy");
  auto out = Matrix<T>::uninitialized(X.rows, X.cols);
  std::vector<Index> unscaled;
  for (Index j = 0; j < X.cols; ++j)
    if (scales.scale[j] == 1) unscaled.push_back(j);
  context.parallel_for(X.rows, double(X.cols), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      for (Index j = 0; j < X.cols; ++j)
        out.row(i)[j] = T((X.row(i)[j] - scales.center[j]) / scales.scale[j]);
      // Left in, the rounding of a constant column would pass for spread in a later step.
      for (const Index j : unscaled) {
        const auto [low, high] = std::minmax<double>({X.row(i)[j], scales.center[j]});
        if (out.row(i)[j] != 0 && detail::differ_by_rounding<T>(low, high)) out.row(i)[j] = 0;
      }
    }
  });
  return out;
}

/// The same with the scales of X itself.
template <Real T>
Matrix<T> standardize(MatrixView<T> X, Scaling method = Scaling::zscore,
                      const Context& context = Context{}) {
  return standardize(X, column_scales(X, method, context), context);
}

}  // namespace covey
