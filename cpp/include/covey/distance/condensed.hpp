#pragma once

#include <cmath>

#include "covey/distance/dissimilarity.hpp"
#include "covey/kernels/extent.hpp"

/// The condensed form: the upper triangle of a distance matrix, row after row, as in SciPy.
namespace covey {

/// The length of the condensed matrix of n items.
constexpr Index pair_count(Index n) { return n * (n - 1) / 2; }

/// Where the distances from item i to the later items begin.
constexpr Index row_start(Index n, Index i) { return i * (2 * n - i - 1) / 2; }

/// Where the distance between two different items is.
constexpr Index pair_index(Index n, Index i, Index j) {
  return row_start(n, std::min(i, j)) + std::max(i, j) - std::min(i, j) - 1;
}

namespace detail {

COVEY_NOINLINE inline Index item_count(Index length) {
  const auto n = Index(std::llround((1 + std::sqrt(1 + 8 * double(length))) / 2));
  require(pair_count(n) == length,
          "a condensed distance vector has length n(n-1)/2 for some n, and ", length,
          " is no such length; for observations of one variable, pass a single column");
  return n;
}

/// How far rounding can have moved an entry of a distance matrix whose largest is given.
template <class T>
T rounding_in_distances(double largest) {
  return T(largest * (sizeof(T) == 4 ? 1e-5 : 1e-10));
}

/// Refuses distances that are not finite, or negative beyond rounding. Returns their extent.
template <class T>
COVEY_NOINLINE Extent<T> check_condensed(std::span<const T> D, const Context& context) {
  const Index n = item_count(std::ssize(D));
  if (D.empty()) return {.low = 0, .high = 0};
  const Extent<T> extent = extent_of(D, context);
  const T least = -rounding_in_distances<T>(extent.high > 0 ? extent.high : 0);
  if (extent.low >= least) return extent;
  const auto is_bad = [&](T x) {
    return !std::isfinite(x) || (std::isfinite(extent.low) && x < least);
  };
  const Index position = std::ranges::find_if(D, is_bad) - D.begin();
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

enum class Triangle { upper, lower };

/// Whether one side of the diagonal is nothing but zeros and NaN.
template <class T>
bool is_blank(MatrixView<T> D, Triangle side) {
  const auto blank = [](T x) { return x == 0 || std::isnan(x); };
  for (Index i = 0; i < D.rows; ++i) {
    const T *row = D.row(i), *diagonal = row + i;
    if (side == Triangle::upper ? !std::all_of(diagonal + 1, row + D.cols, blank)
                                : !std::all_of(row, diagonal, blank))
      return false;
  }
  return true;
}

/// The condensed form of a matrix that has only one triangle filled in.
template <class T>
Buffer<T> condense_triangle(MatrixView<T> D, Triangle side, const Context& context) {
  const Index n = D.rows;
  Buffer<T> condensed(pair_count(n));
  for_each_pair(n, context, [&](Index i, Index j) {
    condensed[pair_index(n, i, j)] = side == Triangle::upper ? D.row(i)[j] : D.row(j)[i];
  });
  const T tolerance = rounding_in_distances<T>(check_condensed<T>(condensed, context).high);
  for (Index i = 0; i < n; ++i)
    if (std::abs(D.row(i)[i]) > tolerance)
      fail_at(D, "the distance matrix", i * n + i, "its diagonal must be zero");
  return condensed;
}

}  // namespace detail

/// Square form to condensed. One triangle may be all zeros or NaN. Asymmetry, a diagonal and
/// negative entries within rounding are forgiven.
template <Real T>
Buffer<T> squareform(MatrixView<T> D, const Context& context = Context{}) {
  using enum detail::Triangle;
  const Index n = D.rows;
  detail::require(D.cols == n, "a distance matrix must be square, and this one is ", n, " x ",
                  D.cols);
  detail::check_shape(D, "the distance matrix");
  detail::require_memory(double(pair_count(n)) * sizeof(T), "the condensed distance matrix");
  const bool upper_is_blank = detail::is_blank(D, upper);
  if (upper_is_blank != detail::is_blank(D, lower))
    return detail::condense_triangle(D, upper_is_blank ? lower : upper, context);

  const T tolerance =
      detail::rounding_in_distances<T>(detail::check_finite(D, "the distance matrix", context));
  for (Index i = 0; i < n; ++i)
    if (std::abs(D.row(i)[i]) > tolerance)
      detail::fail_at(D, "the distance matrix", i * n + i, "its diagonal must be zero");
  Buffer<T> condensed(pair_count(n));
  detail::for_each_pair(n, context, [&](Index i, Index j) {
    const T above = D.row(i)[j], below = D.row(j)[i];
    if (std::abs(above - below) > tolerance)
      detail::fail("the distance matrix is not symmetric: row ", i, ", column ", j, " is ", above,
                   " but row ", j, ", column ", i, " is ", below);
    condensed[row_start(n, i) + j - i - 1] = above < 0 && above >= -tolerance ? 0 : above;
  });
  return condensed;
}

/// Whether X could be a distance matrix, whole or as one triangle, so that taking its rows for
/// observations is probably a mistake.
template <Real T>
bool looks_like_distances(MatrixView<T> X) {
  using enum detail::Triangle;
  const Index n = X.rows;
  if (X.cols != n || n < 2) return false;
  // It may have been through float32, or print.
  double largest = 0;
  for (Index i = 0; i < n; ++i) largest = std::max<double>({largest, X.row(0)[i], X.row(i)[0]});
  const double tolerance = 1e-4 * largest;
  for (Index i = 0; i < n; ++i)
    if (std::abs(X.row(i)[i]) > tolerance) return false;
  if (largest == 0 || std::ranges::any_of(X.flat(), [&](T x) { return x < -tolerance; }))
    return false;
  if (detail::is_blank(X, upper) || detail::is_blank(X, lower))
    return n > 2 && 2 * std::ranges::count_if(X.flat(), [](T x) { return x > 0; }) > pair_count(n);
  for (Index i = 0; i < n; ++i)
    for (Index j = 0; j < i; ++j)
      if (!(std::abs(X.row(i)[j] - X.row(j)[i]) <= tolerance)) return false;
  return true;
}

/// Condensed form to a square Matrix.
template <Condensed Values>
auto squareform(const Values& condensed, const Context& context = Context{}) {
  using T = std::ranges::range_value_t<Values>;
  const std::span<const T> D = detail::span_of(condensed);
  const Index n = detail::item_count(std::ssize(D));
  detail::require_memory(double(n) * double(n) * sizeof(T), "the square distance matrix");
  auto square = Matrix<T>::uninitialized(n, n);
  // Bands of rows, so that the mirrored half is read a cache line at a time.
  constexpr Index band = 8;
  context.parallel_for(
      detail::ceil_div(n, band), double(band * n) / 64, [&](Index begin, Index end) {
        for (Index top = begin * band; top < std::min(n, end * band); top += band) {
          const Index bottom = std::min(n, top + band);
          for (Index j = 0; j < bottom; ++j) {
            if (j + 16 < top) detail::prefetch(&D[pair_index(n, j + 16, bottom - 1)]);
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
