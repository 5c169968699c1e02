#pragma once

#include "covey/core/duplicates.hpp"
#include "covey/kernels/extent.hpp"
#include "covey/partition/source.hpp"

/// The result of a fit of centres, and the checks that come before one.
namespace covey {

/// The labels are each row's nearest centre, sse is their error, and no cluster is empty.
template <class T>
struct Partition {
  Labels labels;
  Matrix<T> centers;
  double sse = 0;
  std::vector<Index> sizes;
  Index n_iter = 0;
  bool converged = false;
};

namespace detail {

inline void require_distinct(Index k, Index distinct) {
  if (k > distinct) throw TooFewDistinctRows(k, distinct);
}

template <class T>
COVEY_NOINLINE Index distinct_rows(MatrixView<T> X, Weights weights, const Context& context) {
  const Buffer<Row> first = first_occurrences(X, context);
  std::vector<bool> counts(X.rows);
  for (Index i = 0; i < X.rows; ++i)
    if (weight_of(weights, i) > 0) counts[first[i]] = true;
  return std::count(counts.begin(), counts.end(), true);
}

template <class T>
COVEY_NOINLINE void check_fit_input(MatrixView<T> X, Weights weights, Index k,
                                    const Context& context) {
  check_points(X, "X", context);
  check_weights(weights, X.rows, true);
  require(k >= 1, "k must be at least 1, not ", k);
  if (k > X.rows) require_distinct(k, distinct_rows(X, weights, context));
}

template <class T>
COVEY_NOINLINE Partition<T> to_partition(Labels labels, Fit<T> fit) {
  Partition<T> partition{.labels = std::move(labels),
                         .centers = std::move(fit.centers),
                         .sse = fit.cells.error,
                         .sizes = {},
                         .n_iter = fit.n_iter,
                         .converged = fit.converged};
  partition.sizes.resize(partition.centers.rows);
  for (const Index label : partition.labels) ++partition.sizes[label];
  return partition;
}

inline Partition<float> narrowed(Partition<double> wide) {
  return {.labels = std::move(wide.labels),
          .centers = Matrix<float>(wide.centers.view()),
          .sse = wide.sse,
          .sizes = std::move(wide.sizes),
          .n_iter = wide.n_iter,
          .converged = wide.converged};
}

}  // namespace detail
}  // namespace covey
