#pragma once

#include "covey/core/random.hpp"
#include "covey/partition/reshape.hpp"

namespace covey::detail {

inline constexpr double long_stride = 2;

/// How hard refinement tries. Each looser value saves time and leaves more error.
struct Effort {
  Stop after_split;  // the halves need only settle enough to show which pairs are cheap to merge
  Stop after_merge;
  double worthwhile;  // the share by which a breath must lower the error to count as a success
  double shrink;      // what a failure leaves of the depth
};

inline constexpr Effort thorough{{20, 5e-4, long_stride}, {50, 5e-5, long_stride}, 1e-4, 0.75};
inline constexpr Effort brisk{{20, 2e-3, long_stride}, {50, 1e-4, long_stride}, 5e-4, 0.67};

/// Leaves local optima by breathing (Fritzke, 2020): split the worst cells, settle, merge as many
/// of the cheapest pairs, settle. A breath that fails makes the next one shallower, and picks its
/// cells at random so as not to repeat itself. Returns the best centres that it saw.
template <class T>
Matrix<T> breathe(Source<T>& source, Matrix<T> start, const Effort& effort, Random& random,
                  const Context& context) {
  const Index deepest = std::min(start.rows, std::max<Index>(6, start.rows / 8));
  Fit<T> fit;
  {
    const Context::Stage stage(context, 0, deepest + 1);
    fit = lloyd(source, std::move(start), effort.after_merge, context);
  }
  const Index k = fit.centers.rows;
  Fit<T> best = fit;
  for (Index depth = deepest; depth > 0 && best.cells.error > 0;) {
    const Context::Stage stage(context, deepest - depth, deepest + 1);
    const Survey<T> survey = source.survey();
    std::vector<double> urgency = survey.errors;
    for (double& value : urgency) value *= depth < deepest ? std::sqrt(random.uniform()) : 1;
    fit = lloyd(source, split_cells(fit, survey, greatest(urgency, depth)), effort.after_split,
                context);
    fit = lloyd(source, merge_down_to(k, fit, context), effort.after_merge, context);
    if (fit.cells.error > best.cells.error * (1 - effort.worthwhile))
      depth = Index(double(depth) * effort.shrink);
    if (fit.cells.error < best.cells.error) best = fit;
  }
  return std::move(best.centers);
}

/// Breathing, and then Lloyd's iteration under `stop`.
template <class T>
Fit<T> refine(Source<T>& source, Matrix<T> centers, Stop stop, const Effort& effort, Random& random,
              const Context& context) {
  if (centers.rows > 1) centers = breathe(source, std::move(centers), effort, random, context);
  const Context::Stage stage(context, 0, 1);
  if (centers.rows > 1)
    centers = lloyd(source, std::move(centers),
                    {stop.max_iter, std::max(stop.tol, 1e-6), long_stride}, context)
                  .centers;
  return lloyd(source, std::move(centers), stop, context);
}

}  // namespace covey::detail
