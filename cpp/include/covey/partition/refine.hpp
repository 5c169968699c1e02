#pragma once

#include "covey/core/random.hpp"
#include "covey/partition/reshape.hpp"

namespace covey::detail {

/// How Lloyd runs between changes to the set of centres. Looser is quicker and misjudges more.
inline constexpr Stop trial_stop{50, 1e-4};

/// Leaves local optima by breathing (Fritzke, 2020): split the worst cells, settle, merge as many
/// of the cheapest pairs, settle. A breath that fails makes the next one shallower, and picks its
/// cells at random so as not to repeat itself. `fit` must be the source's last assignment.
template <class T>
Fit<T> refine(Source<T>& source, Fit<T> fit, Random& random, const Context& context) {
  /// The share by which a breath must lower the error to count as a success.
  constexpr double worthwhile = 5e-4;
  /// The halves of split cells need only settle enough to show which pairs are cheap to merge.
  constexpr Stop glance{20, 2e-3};
  const Index k = fit.centers.rows;
  if (k == 1) return fit;
  Fit<T> best = fit;
  const Index deepest = std::min(k, std::max<Index>(4, k / 8));
  Index failures = 0, iterations = fit.n_iter;
  for (Index depth = deepest; depth > 0 && best.cells.error > 0;) {
    const Context::Stage stage(context, deepest - depth, deepest + 1);
    const Survey<T> survey = source.survey();
    std::vector<double> urgency = survey.errors;
    for (double& value : urgency) value *= failures ? std::pow(random.uniform(), 0.5) : 1;
    fit = lloyd(source, split_cells(fit, survey, greatest(urgency, depth)), glance, context);
    iterations += fit.n_iter;
    fit = lloyd(source, merge_down_to(k, fit, context), trial_stop, context);
    iterations += fit.n_iter;
    if (fit.cells.error > best.cells.error * (1 - worthwhile)) ++failures, depth = depth * 2 / 3;
    if (fit.cells.error < best.cells.error) best = fit;
  }
  best.n_iter = iterations;
  return best;
}

/// Lloyd's iteration from a start, with refinement if `random` is given.
template <class T>
Fit<T> optimize(Source<T>& source, Matrix<T> start, Stop stop, Random* random,
                const Context& context) {
  if (!random) return lloyd(source, std::move(start), stop, context);
  const auto settle = [&](Matrix<T> centers, Stop how) {
    const Context::Stage stage(context, 0, 1);
    return lloyd(source, std::move(centers), how, context);
  };
  const Fit<T> refined = refine(source, settle(std::move(start), trial_stop), *random, context);
  return settle(refined.centers, stop);
}

}  // namespace covey::detail
