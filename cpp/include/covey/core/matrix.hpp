#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "covey/core/memory.hpp"

namespace covey {

/// Sizes, positions and labels.
using Index = std::int64_t;

/// Row numbers inside the algorithms: half the cache footprint of Index. Hence max_rows.
using Row = std::int32_t;
inline constexpr Index max_rows = 1'000'000'000;

/// The types that covey computes in.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// A row-major matrix that someone else owns.
template <class T>
struct MatrixView {
  const T* data = nullptr;
  Index rows = 0;
  Index cols = 0;

  MatrixView() = default;
  MatrixView(const T* values, Index row_count, Index column_count)
      : data(values), rows(row_count), cols(column_count) {}

  const T* row(Index i) const { return data + i * cols; }
  std::span<const T> flat() const { return {data, std::size_t(rows * cols)}; }
};

/// A row-major matrix that owns its values.
template <class T>
struct Matrix {
  Buffer<T> values;
  Index rows = 0;
  Index cols = 0;

  Matrix() = default;
  COVEY_NOINLINE Matrix(Index row_count, Index column_count)
      : values(row_count * column_count, T{}), rows(row_count), cols(column_count) {}
  template <class U>
  COVEY_NOINLINE explicit Matrix(MatrixView<U> source)
      : values(source.rows * source.cols), rows(source.rows), cols(source.cols) {
    std::ranges::transform(source.flat(), values.begin(), [](U value) { return T(value); });
  }

  COVEY_NOINLINE static Matrix uninitialized(Index row_count, Index column_count) {
    Matrix matrix;
    matrix.values.resize(row_count * column_count);
    matrix.rows = row_count;
    matrix.cols = column_count;
    return matrix;
  }

  T* row(Index i) { return values.data() + i * cols; }
  const T* row(Index i) const { return values.data() + i * cols; }
  MatrixView<T> view() const { return {values.data(), rows, cols}; }

  COVEY_NOINLINE void append(const T* source) {
    values.insert(values.end(), source, source + cols);
    ++rows;
  }

  /// The last row takes the place of row i, so that every other row keeps its number.
  COVEY_NOINLINE void remove(Index i) {
    COVEY_ASSERT(i >= 0 && i < rows);
    --rows;
    if (i != rows) std::copy_n(row(rows), cols, row(i));
    values.resize(rows * cols);
  }
};

/// Each row's cluster, counted from 0.
using Labels = Buffer<Index>;

/// One weight per row; empty when every row counts once.
using Weights = std::span<const double>;

/// The labels of a clustering that someone else owns.
using LabelSpan = std::span<const Index>;

namespace detail {

template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();

inline double weight_of(Weights weights, Index i) { return weights.empty() ? 1.0 : weights[i]; }

/// How many rows the data stands for: copies count, and weights below 1 do not make it smaller.
COVEY_NOINLINE inline Index effective_rows(Weights weights, Index rows) {
  double total = weights.empty() ? double(rows) : 0;
  for (const double weight : weights) total += weight > 0 ? std::max(weight, 1.0) : 0;
  return Index(std::min(total, double(max_rows)));
}

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }

COVEY_NOINLINE inline std::vector<Row> all_rows(Index n) {
  std::vector<Row> rows(n);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// Sorting is much code, so row numbers share one copy of it.
COVEY_NOINLINE inline void sort_rows(std::span<Row> rows) { std::sort(rows.begin(), rows.end()); }

template <class T>
COVEY_NOINLINE Matrix<T> take_rows(MatrixView<T> X, std::span<const Row> rows) {
  auto taken = Matrix<T>::uninitialized(std::ssize(rows), X.cols);
  for (Index i = 0; i < taken.rows; ++i) std::copy_n(X.row(rows[i]), X.cols, taken.row(i));
  return taken;
}

template <class A, class B>
double squared_distance(const A* a, const B* b, Index dims) {
  return std::transform_reduce(a, a + dims, b, 0.0, std::plus{},
                               [](double x, double y) { return (x - y) * (x - y); });
}

}  // namespace detail
}  // namespace covey
