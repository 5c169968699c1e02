#pragma once

#include "covey/partition/assign/assigner.hpp"
#include "covey/partition/partition.hpp"
#include "covey/partition/refine/refine.hpp"
#include "covey/partition/seeding.hpp"

/// A few weighted rows from which to start a fit on rows that are not all in one place.
namespace covey {

/// Up to `count` rows that stand for X, each with the weight of the rows nearest to it. A Source
/// can summarize each of its pieces, and then those summaries joined.
template <Real T>
Summary<T> summarize(MatrixView<T> X, Weights weights, Index count, Seeding seeding,
                     std::uint64_t seed, const Context& context = Context{}) {
  Summary<T> summary{.rows = Matrix<T>(0, X.cols), .weights = {}};
  if (!weights.empty() && std::ranges::max(weights) == 0) return summary;
  detail::check_fit_input(X, weights, 1, context);
  detail::Random random(seed);
  const Matrix<T> rows =
      detail::seed(X, weights, std::min(count, X.rows), seeding, random, context);
  const Cells cells =
      detail::Assigner<T>(X, weights, context, /*cache_bytes=*/0).assign(rows.view());
  for (Index i = 0; i < rows.rows; ++i) {
    if (cells.weights[i] == 0) continue;
    summary.rows.append(rows.row(i));
    summary.weights.push_back(cells.weights[i]);
  }
  return summary;
}

namespace detail {

/// Splits the worst cells and settles them until there are k, or the distinct rows run out. The
/// source must be assigned to `fit`.
template <class T>
Fit<T> split_up_to(Index k, Source<T>& source, Fit<T> fit, const Context& context) {
  for (Index before = 0; fit.centers.rows > before && fit.centers.rows < k;) {
    before = fit.centers.rows;
    const Survey<T> survey = source.survey();
    fit = lloyd(source, split_cells(fit, survey, greatest(survey.errors, k - before)),
                brisk.after_split, context);
  }
  return fit;
}

template <class T>
Summary<T> summary_of(Source<T>& source, Index count, Seeding seeding, std::uint64_t seed,
                      const Context& context) {
  if (std::optional<Summary<T>> own = source.summary(count, seeding, seed)) return std::move(*own);
  Fit<T> fit = split_up_to(count, source, single_cell(source, context), context);
  return {.rows = std::move(fit.centers), .weights = std::move(fit.cells.weights)};
}

}  // namespace detail
}  // namespace covey
