#pragma once

#include <cmath>

#include "covey/search/validate.hpp"

namespace covey {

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

/// Folds step(total, value, column) down every column, in blocks of rows that merge(a, b) joins in
/// order.
template <class T, class Step, class Merge>
std::vector<double> fold_columns(MatrixView<T> X, double start, const Context& context, Step step,
                                 Merge merge) {
  const Index height = std::max<Index>(1024, ceil_div(X.rows, 256)),
              blocks = ceil_div(X.rows, height);
  std::vector<std::vector<double>> parts(blocks);
  context.parallel_for(blocks, double(height * X.cols) / 2, [&](Index begin, Index end) {
    for (Index block = begin; block < end; ++block) {
      std::vector<double> totals(X.cols, start);
      for (Index i = block * height; i < std::min(X.rows, (block + 1) * height); ++i)
        for (Index j = 0; j < X.cols; ++j) totals[j] = step(totals[j], double(X.row(i)[j]), j);
      parts[block] = std::move(totals);
    }
  });
  for (Index block = 1; block < blocks; ++block)
    std::ranges::transform(parts[0], parts[block], parts[0].begin(), merge);
  return parts[0];
}

}  // namespace detail

/// A column with no spread gets scale 1, so that a constant one becomes 0.
template <Real T>
ColumnScales column_scales(MatrixView<T> X, Scaling method, const Context& context = Context{}) {
  const double magnitude = check_finite(X, "X", context), n = double(X.rows);
  check_overflow<double>(magnitude, n, method == Scaling::zscore, "X");
  std::vector<double> center(X.cols), scale(X.cols);
  if (method == Scaling::zscore) {
    check_underflow<double>(magnitude, "X");
    const T* first = X.row(0);
    center = detail::fold_columns(
        X, 0, context, [=](double sum, double x, Index j) { return sum + (x - first[j]); },
        std::plus{});
    for (Index j = 0; j < X.cols; ++j) center[j] = first[j] + center[j] / n;
    scale = detail::fold_columns(
        X, 0, context,
        [mean = center.data()](double sum, double x, Index j) {
          return sum + (x - mean[j]) * (x - mean[j]);
        },
        std::plus{});
    for (double& value : scale) value = std::sqrt(value / n);
  } else if (method == Scaling::range) {
    const auto lower = [](double a, double b, auto...) { return std::min(a, b); };
    const auto higher = [](double a, double b, auto...) { return std::max(a, b); };
    center = detail::fold_columns(X, infinity<double>, context, lower, lower);
    scale = detail::fold_columns(X, -infinity<double>, context, higher, higher);
    for (Index j = 0; j < X.cols; ++j) scale[j] -= center[j];
  } else {
    context.parallel_for(X.cols, 30 * n, [&](Index begin, Index end) {
      std::vector<double> column(X.rows);
      for (Index j = begin; j < end; ++j) {
        for (Index i = 0; i < X.rows; ++i) column[i] = X.row(i)[j];
        center[j] = detail::quantile(column, 0.5);
        scale[j] = detail::quantile(column, 0.75) - detail::quantile(column, 0.25);
      }
    });
  }
  std::ranges::replace(scale, 0.0, 1.0);
  return {std::move(center), std::move(scale)};
}

template <Real T>
Matrix<T> standardize(MatrixView<T> X, const ColumnScales& scales,
                      const Context& context = Context{}) {
  require(std::ssize(scales.center) == X.cols && std::ssize(scales.scale) == X.cols, "X has ",
          X.cols, " columns and the scales have ", scales.center.size());
  check_finite(X, "X", context);
  require_memory(double(X.rows) * double(X.cols) * sizeof(T), "the standardized copy");
  auto out = Matrix<T>::uninitialized(X.rows, X.cols);
  context.parallel_for(X.rows, double(X.cols), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      for (Index j = 0; j < X.cols; ++j)
        out.row(i)[j] = T((X.row(i)[j] - scales.center[j]) / scales.scale[j]);
  });
  return out;
}

template <Real T>
Matrix<T> standardize(MatrixView<T> X, Scaling method = Scaling::zscore,
                      const Context& context = Context{}) {
  return standardize(X, column_scales(X, method, context), context);
}

}  // namespace covey
