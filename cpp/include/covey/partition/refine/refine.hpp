#pragma once

#include "covey/core/random.hpp"
#include "covey/partition/refine/reshape.hpp"

/// Ways out of the local optima in which Lloyd's iteration stops.
namespace covey::detail {

inline constexpr double long_stride = 2;

/// How hard refinement tries. Each looser value saves time and leaves more error.
struct Effort {
  Stop after_split;  // the halves need only settle enough to show which pairs are cheap to merge
  Stop after_merge;
  double worthwhile;  // the share by which a breath must lower the error to count as a success
  double shrink;      // what a failure leaves of the depth
  Index annealing_steps;
};

inline constexpr Effort thorough{
    .after_split = {.max_iter = 20, .tol = 1e-3, .stride = long_stride},
    .after_merge = {.max_iter = 50, .tol = 15e-5, .stride = long_stride},
    .worthwhile = 1e-4,
    .shrink = 0.75,
    .annealing_steps = 90};
inline constexpr Effort brisk{.after_split = {.max_iter = 20, .tol = 2e-3, .stride = long_stride},
                              .after_merge = {.max_iter = 50, .tol = 1e-4, .stride = long_stride},
                              .worthwhile = 5e-4,
                              .shrink = 0.67,
                              .annealing_steps = 0};
inline constexpr Effort hasty{.after_split = {.max_iter = 5, .tol = 5e-3, .stride = long_stride},
                              .after_merge = {.max_iter = 10, .tol = 2e-3, .stride = long_stride},
                              .worthwhile = 5e-3,
                              .shrink = 0.4,
                              .annealing_steps = 0};

/// Each cell's standard deviation in a typical column.
template <class T>
COVEY_NOINLINE std::vector<double> spreads_of(const Fit<T>& fit, const Survey<T>& survey) {
  std::vector<double> spreads = survey.errors;
  for (Index c = 0; c < fit.centers.rows; ++c)
    spreads[c] = std::sqrt(spreads[c] / fit.cells.weights[c] / double(fit.centers.cols));
  return spreads;
}

/// Adds to each cell's point noise of `amount` times its spread.
template <class T>
COVEY_NOINLINE void shake(Matrix<T>& points, const std::vector<double>& spreads, double amount,
                          Random& random) {
  for (Index c = 0; c < points.rows; ++c)
    for (Index j = 0; j < points.cols; ++j)
      points.row(c)[j] += T(std::sqrt(12.0) * (random.uniform() - 0.5) * spreads[c] * amount);
}

/// Moves centres to where they are needed, by breathing (Fritzke, 2020): split the worst cells,
/// settle, merge as many of the cheapest pairs, settle. A breath that fails makes the next one
/// shallower, and picks its cells and directions at random so as not to repeat itself.
/// Returns the best fit that it saw.
template <class T>
COVEY_NOINLINE Fit<T> breathe(Source<T>& source, Matrix<T> start, const Effort& effort,
                              Random& random, const Context& context) {
  constexpr double wide_of_the_mark = 5;  // spreads: enough to turn a split in a new direction
  const Index deepest = std::max<Index>(6, start.rows / 8);
  Fit<T> fit;
  {
    const Context::Stage stage(context, 0, deepest + 1);
    fit = lloyd(source, std::move(start), effort.after_merge, context);
  }
  const Index k = fit.centers.rows;
  Fit<T> best = fit;
  for (Index depth = deepest; depth > 0 && best.cells.error > 0;) {
    const Context::Stage stage(context, deepest - depth, deepest + 1);
    Survey<T> survey = source.survey();
    std::vector<double> urgency = survey.errors;
    if (depth < deepest) {
      for (double& value : urgency) value *= random.uniform();
      shake(survey.farthest, spreads_of(fit, survey), wide_of_the_mark, random);
    }
    fit = lloyd(source, split_cells(fit, survey, greatest(urgency, depth)), effort.after_split,
                context);
    fit = lloyd(source, merge_down_to(k, fit, context), effort.after_merge, context);
    if (fit.cells.error > best.cells.error * (1 - effort.worthwhile))
      depth = Index(double(depth) * effort.shrink);
    if (fit.cells.error < best.cells.error) best = fit;
  }
  return best;
}

/// Lets cells that touch find a better packing: Lloyd's iteration with fading noise on the centres
/// (stochastic relaxation; Zeger, Vaisey and Gersho, 1992). Returns the better of end and start.
template <class T>
COVEY_NOINLINE Fit<T> anneal(Source<T>& source, Fit<T> start, const Effort& effort, Random& random,
                             const Context& context) {
  // Clusters that stand apart do not feel the noise, which a few steps are enough to show.
  constexpr Index trial_steps = 4;
  constexpr double stirred = 4e-4;
  const Index k = start.centers.rows, dims = start.centers.cols;
  // The first noise, in spreads. In many columns the same share of a spread moves a centre farther.
  const double heat = std::min(0.4, 0.15 + 0.5 / double(dims));
  source.assign(start.centers.view());
  const std::vector<double> spreads = spreads_of(start, source.survey());
  Fit<T> fit = start;
  Matrix<T> last_steps(k, dims);
  for (Index step = 0; step < effort.annealing_steps; ++step) {
    Matrix<T> centers(fit.cells.means.view());
    if (step == trial_steps && gain_of(start, centers) < stirred * start.cells.error) break;
    overshoot(centers, fit.centers, last_steps, T(long_stride));
    shake(centers, spreads, heat * (1 - double(step) / double(effort.annealing_steps)), random);
    fit.centers = std::move(centers);
    fit.cells = assign_to_all(source, fit.centers);
    if (fit.centers.rows < k) return start;
    context.poll();
  }
  fit = lloyd(source, Matrix<T>(fit.cells.means.view()), effort.after_merge, context);
  return fit.cells.error < start.cells.error ? fit : start;
}

/// Breathing, annealing, and long strides until `stop`. Plain iterations should follow, to end on
/// the means.
template <class T>
COVEY_NOINLINE Fit<T> refine(Source<T>& source, Matrix<T> centers, Stop stop, const Effort& effort,
                             Random& random, const Context& context) {
  if (centers.rows == 1) return lloyd(source, std::move(centers), stop, context);
  Fit<T> fit = breathe(source, std::move(centers), effort, random, context);
  const Context::Stage stage(context, 0, 1);
  if (effort.annealing_steps > 0 && fit.cells.error > 0)
    fit = anneal(source, std::move(fit), effort, random, context);
  return lloyd(source, std::move(fit.centers),
               {.max_iter = stop.max_iter, .tol = std::max(stop.tol, 1e-6), .stride = long_stride},
               context);
}

}  // namespace covey::detail
