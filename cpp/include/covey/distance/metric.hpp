#pragma once

#include <vector>

namespace covey {

/// The metrics, under the names that SciPy gives them where it has them.
enum class MetricKind {
  euclidean,
  sqeuclidean,
  cityblock,
  chebyshev,
  minkowski,
  canberra,
  cosine,
  angular,
  correlation,
  hamming,
  jaccard,
  gower
};

/// How Gower's coefficient compares a column. NaN is a missing value in each kind.
enum class ColumnKind {
  numeric,   // |x - y| over the column's range; give an ordered category as its rank
  category,  // 0 for equal codes, else 1
  presence   // like a category of zero and non-zero, but two zeros do not count
};

/// A distance between rows of numbers. docs/distances.md has the formulas.
struct Metric {
  MetricKind kind = MetricKind::euclidean;
  double p = 2;                             // Minkowski's exponent
  std::vector<ColumnKind> columns = {};     // Gower; empty means all numeric
  std::vector<double> column_weights = {};  // Gower; empty means all 1
};

}  // namespace covey
