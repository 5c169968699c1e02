#pragma once

#include <cmath>

#include "covey/core/context.hpp"
#include "covey/kernels/tree_view.hpp"

/// How the kd-tree divides a node's points.
namespace covey::detail {

/// Seldom needed, so one copy serves every kind of key.
COVEY_NOINLINE inline Index halve_by(std::span<Row> rows, const std::function<double(Row)>& key) {
  const Index half = std::ssize(rows) / 2;
  std::nth_element(rows.begin(), rows.begin() + half, rows.end(),
                   [&](Row a, Row b) { return key(a) < key(b); });
  return half;
}

/// Moves the rows whose key is below the threshold to the front and returns their number, or
/// halves them if that would leave a side empty.
template <class Key>
Index split_by(std::span<Row> rows, Key key, double threshold, bool halve) {
  const Index n = std::ssize(rows);
  Index low = 0;
  // The keys of a block come first, so that their cache misses overlap.
  constexpr Index block = 128;
  for (Index first = 0; first < n && !halve; first += block) {
    const Index count = std::min(block, n - first);
    bool below[block];
    for (Index i = 0; i < count; ++i) below[i] = key(rows[first + i]) < threshold;
    for (Index i = 0; i < count; ++i) {
      std::swap(rows[first + i], rows[low]);
      low += below[i];
    }
  }
  if (low > 0 && low < n) return low;
  return halve_by(rows, key);
}

inline Index split_on_axis(MatrixView<double> X, std::span<Row> rows, bool halve) {
  const Index stride = std::max<Index>(1, std::ssize(rows) / 24);
  Index axis = 0;
  double widest = -1, middle = 0;
  for (Index j = 0; j < X.cols; ++j) {
    double low = infinity<double>, high = -low;
    for (Index i = 0; i < std::ssize(rows); i += stride) {
      low = std::min(low, X.row(rows[i])[j]);
      high = std::max(high, X.row(rows[i])[j]);
    }
    if (high - low > widest) {
      widest = high - low;
      middle = low + widest / 2;
      axis = j;
    }
  }
  return split_by(rows, [=](Row row) { return X.row(row)[axis]; }, middle, halve);
}

/// Between two means of a sample.
inline Index split_obliquely(MatrixView<double> X, std::span<Row> rows, bool halve) {
  const Index d = X.cols, stride = std::max<Index>(1, std::ssize(rows) / 128);
  std::vector<const double*> sample;
  for (Index i = 0; i < std::ssize(rows); i += stride) sample.push_back(X.row(rows[i]));
  const auto farthest_from = [&](const double* from) {
    const double* farthest = from;
    double reach = 0;
    for (const double* point : sample)
      if (const double square = squared_distance(point, from, d); square > reach) {
        reach = square;
        farthest = point;
      }
    return farthest;
  };
  std::vector<double> normal(d), sums(2 * d);
  const auto project = [&](const double* point) {
    return std::transform_reduce(point, point + d, normal.data(), 0.0);
  };
  const auto bisect = [&](const double* a, const double* b) {
    for (Index j = 0; j < d; ++j) normal[j] = b[j] - a[j];
    return (project(a) + project(b)) / 2;
  };
  double threshold = bisect(sample[0], farthest_from(sample[0]));
  for (int round = 0; round < 2; ++round) {
    double counts[2] = {0, 0};
    std::ranges::fill(sums, 0);
    for (const double* point : sample) {
      const int side = project(point) >= threshold;
      ++counts[side];
      for (Index j = 0; j < d; ++j) sums[side * d + j] += point[j];
    }
    if (counts[0] == 0 || counts[1] == 0) break;
    for (Index j = 0; j < 2 * d; ++j) sums[j] /= counts[j >= d];
    threshold = bisect(&sums[0], &sums[d]);
  }
  return split_by(rows, [&](Row row) { return project(X.row(row)); }, threshold, halve);
}

/// Reorders the rows into two parts, neither empty, and returns the size of the first.
COVEY_NOINLINE inline Index split_rows(MatrixView<double> X, std::span<Row> rows, bool halve) {
  return X.cols < oblique_from ? split_on_axis(X, rows, halve) : split_obliquely(X, rows, halve);
}

/// An order of the rows in which neighbours tend to be near each other.
template <class T>
COVEY_NOINLINE std::vector<Row> near_ones_together(MatrixView<T> X, const Context& context) {
  std::vector<Row> rows = all_rows(X.rows);
  const Matrix<double> points(X);
  for (std::vector<std::pair<std::span<Row>, int>> parts{{rows, 0}}; !parts.empty();) {
    const auto [part, depth] = parts.back();
    parts.pop_back();
    if (part.size() < 4) continue;
    const Index middle = split_rows(points.view(), part, depth > 32);
    parts.insert(parts.end(), {{part.first(middle), depth + 1}, {part.subspan(middle), depth + 1}});
    context.poll();
  }
  return rows;
}

}  // namespace covey::detail
