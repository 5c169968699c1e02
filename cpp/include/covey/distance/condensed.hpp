#pragma once

#include <cmath>

#include "covey/search/validate.hpp"

/// The condensed form: the upper triangle of a distance matrix, row after row, as in SciPy.
namespace covey {

constexpr Index pair_count(Index n) { return n * (n - 1) / 2; }

/// Where the distances from item i to the later items begin.
constexpr Index row_start(Index n, Index i) { return i * (2 * n - i - 1) / 2; }

constexpr Index pair_index(Index n, Index i, Index j) {
  return row_start(n, std::min(i, j)) + std::max(i, j) - std::min(i, j) - 1;
}

inline Index item_count(Index length) {
  const auto n = Index(std::llround((1 + std::sqrt(1 + 8 * double(length))) / 2));
  require(pair_count(n) == length,
          "a condensed distance vector has length n(n-1)/2 for some n, and ", length,
          " is no such length; for observations of one variable, pass a single column");
  return n;
}

/// Refuses negative and non-finite distances. Returns the largest.
template <class T>
double check_condensed(std::span<const T> D, const Context& context) {
  const Index n = item_count(std::ssize(D));
  const auto [low, high] = extent_of(D, context);
  if (low >= 0) return std::max<double>(high, 0);
  const Index position =
      std::ranges::find_if(D, [](T x) { return !(x >= 0 && std::isfinite(x)); }) - D.begin();
  Index i = 0;
  while (row_start(n, i + 1) <= position) ++i;
  const T value = D[position];
  const std::string text = std::isnan(value) ? "NaN" : value < 0 ? "negative" : "inf";
  fail("the distance at row ", i, ", column ", position - row_start(n, i) + i + 1, " is ", text,
       "; distances must be finite and non-negative");
}

/// Calls visit(i, j) for every i < j, in blocks that keep row and column access in the cache.
template <class Visit>
void for_each_pair(Index n, const Context& context, Visit visit) {
  constexpr Index side = 32;
  context.parallel_for(ceil_div(n, side), double(side * n), [&](Index begin, Index end) {
    for (Index top = begin * side; top < std::min(n, end * side); top += side)
      for (Index left = top; left < n; left += side)
        for (Index i = top; i < std::min(n, top + side); ++i)
          for (Index j = std::max(left, i + 1); j < std::min(n, left + side); ++j) visit(i, j);
  });
}

/// Square form to condensed. Asymmetry and a diagonal within rounding are forgiven.
template <Real T>
Buffer<T> squareform(MatrixView<T> D, const Context& context = Context{}) {
  const Index n = D.rows;
  require(D.cols == n, "a distance matrix must be square, and this one is ", n, " x ", D.cols);
  const double largest = check_finite(D, "the distance matrix", context);
  const T tolerance = T(largest * (sizeof(T) == 4 ? 1e-5 : 1e-10));
  for (Index i = 0; i < n; ++i)
    if (std::abs(D.row(i)[i]) > tolerance)
      fail_at(D, "the distance matrix", i * n + i, "its diagonal must be zero");
  require_memory(double(pair_count(n)) * sizeof(T), "the condensed distance matrix");
  Buffer<T> condensed(pair_count(n));
  for_each_pair(n, context, [&](Index i, Index j) {
    const T upper = D.row(i)[j], lower = D.row(j)[i];
    if (std::abs(upper - lower) > tolerance)
      fail("the distance matrix is not symmetric: row ", i, ", column ", j, " is ", upper,
           " but row ", j, ", column ", i, " is ", lower);
    condensed[row_start(n, i) + j - i - 1] = upper;
  });
  return condensed;
}

/// Condensed form to square.
template <Real T>
Matrix<T> squareform(std::span<const T> D, const Context& context = Context{}) {
  const Index n = item_count(std::ssize(D));
  require_memory(double(n) * double(n) * sizeof(T), "the square distance matrix");
  auto square = Matrix<T>::uninitialized(n, n);
  // Bands of rows, so that the mirrored half is read a cache line at a time.
  constexpr Index band = 8;
  context.parallel_for(ceil_div(n, band), double(band * n) / 64, [&](Index begin, Index end) {
    for (Index top = begin * band; top < std::min(n, end * band); top += band) {
      const Index bottom = std::min(n, top + band);
      for (Index j = 0; j < bottom; ++j) {
        if (j + 16 < top) prefetch(&D[pair_index(n, j + 16, bottom - 1)]);
        for (Index i = std::max(top, j + 1); i < bottom; ++i)
          square.row(i)[j] = D[row_start(n, j) + i - j - 1];
      }
      for (Index i = top; i < bottom; ++i) {
        square.row(i)[i] = 0;
        std::copy_n(D.data() + row_start(n, i), n - i - 1, square.row(i) + i + 1);
      }
    }
  });
  return square;
}

}  // namespace covey
