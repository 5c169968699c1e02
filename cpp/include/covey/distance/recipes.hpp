#pragma once

#include <cmath>

#include "covey/core/error.hpp"
#include "covey/distance/metric.hpp"
#include "covey/kernels/kernels.hpp"

/// Each metric's kernel, and what its rows need first. prepare.hpp carries that out.
namespace covey::detail {

/// What the rows go through before the kernel sees them.
enum class Preparation { none, unit_length, centred_unit_length, zero_or_one, gower_codes };

/// How a sum of terms over the columns grows with the values, for the check against overflow.
enum class Growth { bounded, linear, squared };

/// A kernel must give a finite value of at least 0 for any rows that have been prepared.
template <class T>
struct Recipe {
  TileKernel<T> kernel;
  Preparation preparation = Preparation::none;
  Growth growth = Growth::bounded;
  double cost_per_column = 0.02;  // nanoseconds
  /// If the distance rises with the squared Euclidean distance of the prepared rows, this gives it
  /// from that square. Spanning trees can then use the kd-tree.
  double (*from_square)(double) = nullptr;
};

/// Minkowski's special cases have formulas of their own.
inline MetricKind simplified(const Metric& metric) {
  if (metric.kind != MetricKind::minkowski) return metric.kind;
  require(metric.p > 0, "p must be positive, not ", metric.p);
  if (metric.p == 1) return MetricKind::cityblock;
  if (metric.p == 2) return MetricKind::euclidean;
  return std::isinf(metric.p) ? MetricKind::chebyshev : metric.kind;
}

template <class T>
COVEY_COLD Recipe<T> recipe_of(MetricKind kind) {
  using enum MetricKind;
  const MetricKernels<T>& tiles = kernels<MetricKernels<T>>();
  const auto root = [](double square) { return std::sqrt(square); };
  const auto same = [](double square) { return square; };
  const auto half = [](double square) { return square / 2; };
  switch (kind) {
    case euclidean:
      return {.kernel = tiles.euclidean, .growth = Growth::squared, .from_square = root};
    case sqeuclidean:
      return {.kernel = tiles.sqeuclidean, .growth = Growth::squared, .from_square = same};
    case cityblock:
      return {.kernel = tiles.cityblock, .growth = Growth::linear};
    case chebyshev:
      return {.kernel = tiles.chebyshev, .growth = Growth::linear};
    case minkowski:
      return {.kernel = tiles.minkowski, .growth = Growth::linear, .cost_per_column = 0.5};
    case canberra:
      return {.kernel = tiles.canberra, .growth = Growth::linear};
    case cosine:
      return {.kernel = tiles.cosine, .preparation = Preparation::unit_length, .from_square = half};
    case angular:
      return {.kernel = tiles.angular, .preparation = Preparation::unit_length};
    case correlation:
      return {.kernel = tiles.cosine,
              .preparation = Preparation::centred_unit_length,
              .from_square = half};
    case hamming:
      return {.kernel = tiles.hamming};
    case jaccard:
      return {.kernel = tiles.jaccard, .preparation = Preparation::zero_or_one};
    case gower:
      return {.kernel = tiles.gower, .preparation = Preparation::gower_codes};
  }
  fail("there is no metric number ", int(kind));
}

}  // namespace covey::detail
