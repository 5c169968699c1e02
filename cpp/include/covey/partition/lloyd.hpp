#pragma once

#include <cmath>

#include "covey/core/context.hpp"
#include "covey/partition/source.hpp"

/// Lloyd's iteration over any Source.
namespace covey::detail {

struct Stop {
  Index max_iter = 300;
  /// Stop once moving the centres to the means lowers the error by at most this share.
  double tol = 0;
  /// How far a centre that keeps its direction moves, in steps to its mean. Up to 2 the error
  /// cannot rise, and a long stride converges sooner and passes over shallow optima.
  double stride = 1;
};

/// The positions of the `count` greatest positive values, greatest first.
COVEY_NOINLINE inline std::vector<Row> greatest(const std::vector<double>& values, Index count) {
  std::vector<Row> order;
  for (Row i = 0; i < std::ssize(values); ++i)
    if (values[i] > 0) order.push_back(i);
  std::sort(order.begin(), order.end(),
            [&](Row a, Row b) { return values[a] != values[b] ? values[a] > values[b] : a < b; });
  order.resize(std::min(std::ssize(order), std::ptrdiff_t(count)));
  return order;
}

/// Assigns the rows and leaves no cell empty: its centre moves onto the row that is worst served.
/// If every row lies on a centre already, there are too few distinct rows, and the centre goes.
template <class T>
COVEY_NOINLINE Cells assign_to_all(Source<T>& source, Matrix<T>& centers) {
  for (;;) {
    Cells cells = source.assign(centers.view());
    std::vector<Row> empty;
    for (Row c = 0; c < centers.rows; ++c)
      if (!(cells.weights[c] > 0)) empty.push_back(c);
    if (empty.empty()) return cells;
    const Survey<T> survey = source.survey();
    const std::vector<Row> donors = greatest(survey.reach, std::ssize(empty));
    for (std::size_t i = 0; i < donors.size(); ++i)
      std::copy_n(survey.farthest.row(donors[i]), centers.cols, centers.row(empty[i]));
    for (; donors.empty() && !empty.empty(); empty.pop_back()) centers.remove(empty.back());
  }
}

/// By how much moving the centres to these means lowers the error of the cells as they are.
template <class T>
COVEY_NOINLINE double gain_of(const Fit<T>& fit, const Matrix<T>& means) {
  double gain = 0;
  for (Index c = 0; c < means.rows; ++c)
    gain += fit.cells.weights[c] * squared_distance(means.row(c), fit.centers.row(c), means.cols);
  return gain;
}

/// The weighted sum of the squared lengths of the cells' means. Rounding errors scale with it.
COVEY_NOINLINE inline double energy_of(const Cells& cells) {
  double energy = 0;
  for (Index c = 0; c < cells.means.rows; ++c) {
    const double* mean = cells.means.row(c);
    energy += cells.weights[c] * std::transform_reduce(mean, mean + cells.means.cols, mean, 0.0);
  }
  return energy;
}

/// Whether the centres are within rounding of their means. Rows that differ by no more than that
/// could change cells for ever.
template <class T>
COVEY_NOINLINE bool is_within_rounding(const Fit<T>& fit) {
  constexpr double rounding = 4 * std::numeric_limits<T>::epsilon();
  return gain_of(fit, Matrix<T>(fit.cells.means.view())) <=
         rounding * rounding * energy_of(fit.cells);
}

/// Carries on past its mean each centre that has not just turned back.
template <class T>
COVEY_NOINLINE void overshoot(Matrix<T>& means, const Matrix<T>& centers, Matrix<T>& last_steps,
                              T stride) {
  for (Index c = 0; c < means.rows; ++c) {
    T agreement = 0, *steps = last_steps.row(c);
    for (Index j = 0; j < means.cols; ++j) {
      const T step = means.row(c)[j] - centers.row(c)[j];
      agreement += step * steps[j];
      steps[j] = step;
    }
    for (Index j = 0; j < means.cols && agreement > 0; ++j)
      means.row(c)[j] += (stride - 1) * steps[j];
  }
}

/// The mean of identical rows can miss them by rounding. If that is all the error, this removes it.
template <class T>
COVEY_NOINLINE void snap_to_rows(Source<T>& source, Fit<T>& fit) {
  // Rounding in a mean of a million rows stays under this share of their squared length.
  if (fit.cells.error == 0 || fit.cells.error > 1e-20 * energy_of(fit.cells)) return;
  Matrix<T> rows = source.survey().farthest;
  if (source.assign(rows.view()).error == 0) fit.centers = std::move(rows);
  fit.cells = assign_to_all(source, fit.centers);
}

/// However it stops, the source is left assigned to the centres that it returns.
template <class T>
COVEY_NOINLINE Fit<T> lloyd(Source<T>& source, Matrix<T> centers, Stop stop,
                            const Context& context) {
  Fit<T> fit{.centers = std::move(centers)};
  fit.cells = assign_to_all(source, fit.centers);
  Matrix<T> last_steps(stop.stride == 1 ? 0 : fit.centers.rows, fit.centers.cols);
  while (fit.n_iter < stop.max_iter && !fit.converged) {
    context.report(fit.n_iter, stop.max_iter);
    ++fit.n_iter;
    Matrix<T> means(fit.cells.means.view());
    fit.converged = fit.cells.error == 0 || means.values == fit.centers.values;
    if (fit.converged) break;
    const double gain = stop.tol > 0 ? gain_of(fit, means) : 0;
    if (stop.stride != 1) overshoot(means, fit.centers, last_steps, T(stop.stride));
    const double error_before = fit.cells.error;
    fit.centers = std::move(means);
    fit.cells = assign_to_all(source, fit.centers);
    fit.converged = (stop.tol > 0 && gain <= stop.tol * fit.cells.error) ||
                    (fit.cells.error >= error_before && is_within_rounding(fit));
  }
  fit.converged = fit.converged || Matrix<T>(fit.cells.means.view()).values == fit.centers.values;
  snap_to_rows(source, fit);
  return fit;
}

/// One cell that holds every row.
template <class T>
Fit<T> single_cell(Source<T>& source, const Context& context) {
  return lloyd(source, Matrix<T>(1, source.dims()), {}, context);
}

}  // namespace covey::detail
