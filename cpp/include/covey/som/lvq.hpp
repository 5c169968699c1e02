#pragma once

#include "covey/core/random.hpp"
#include "covey/neighbors/dense_scan.hpp"
#include "covey/stats/groups.hpp"

/// A map as a classifier. Classes are numbers from 0 to below the number of rows.
namespace covey {

/// Each unit's class: the commonest among its rows, the lowest on a tie. A unit with no rows takes
/// the class of its nearest row.
template <Real T>
Labels label_units(MatrixView<T> X, LabelSpan classes, MatrixView<T> units,
                   const Context& context = Context{}) {
  const Labels best_units = predict(X, units, context);
  const detail::Groups by_class(classes, X.rows);
  Labels labels(units.rows, -1);
  std::vector<Index> votes(units.rows), most_votes(units.rows);
  for (Index group = 0; group < by_class.count(); ++group) {
    const auto rows =
        std::span(by_class.rows).subspan(by_class.starts[group], by_class.size(group));
    for (const Row row : rows) {
      const Index unit = best_units[row];
      ++votes[unit];
      if (votes[unit] <= most_votes[unit]) continue;
      most_votes[unit] = votes[unit];
      labels[unit] = classes[row];
    }
    for (const Row row : rows) votes[best_units[row]] = 0;
  }
  std::vector<Row> idle = detail::all_rows(units.rows);
  std::erase_if(idle, [&](Row unit) { return labels[unit] >= 0; });
  if (idle.empty()) return labels;
  const Labels nearest_rows = predict(detail::take_rows(units, idle).view(), X, context);
  for (std::size_t i = 0; i < idle.size(); ++i) labels[idle[i]] = classes[nearest_rows[i]];
  return labels;
}

/// How long and how strongly `lvq` moves the units.
struct LvqOptions {
  Index epochs = 10;
  double learning_rate = 0.03;  // falls linearly to 0
  std::uint64_t seed = 0;
};

/// Kohonen's LVQ1: a row's nearest unit moves toward it if their classes agree, and away if not.
/// Returns the moved units.
template <Real T>
Matrix<T> lvq(MatrixView<T> X, std::span<const Index> classes, MatrixView<T> units,
              std::span<const Index> unit_classes, const LvqOptions& options = {},
              const Context& context = Context{}) {
  detail::check_points(X, "X", context);
  detail::check_centers(units, X.cols, "the map", context);
  detail::require(std::ssize(classes) == X.rows && std::ssize(unit_classes) == units.rows,
                  "there must be one class per row and one per unit");
  detail::require(options.learning_rate > 0 && options.learning_rate <= 1,
                  "learning_rate must be above 0 and at most 1, not ", options.learning_rate);
  Matrix<double> tuned(units);
  detail::Panels<double> panels(tuned.view(), context);
  std::vector<double> row(X.cols), squares(units.rows), no_penalty(units.rows);
  detail::Random random(options.seed);
  for (Index step = 0, steps = options.epochs * X.rows; step < steps; ++step) {
    const Index i = random.below(X.rows);
    std::copy_n(X.row(i), X.cols, row.begin());
    detail::squared_distances(row.data(), panels, units.rows, X.cols, squares.data());
    const Index unit = detail::kernels<detail::ScanKernels<double>>()
                           .least(squares.data(), no_penalty.data(), units.rows)
                           .index;
    const double rate = options.learning_rate * (1 - double(step) / double(steps)) *
                        (unit_classes[unit] == classes[i] ? 1 : -1);
    for (Index j = 0; j < X.cols; ++j) tuned.row(unit)[j] += rate * (row[j] - tuned.row(unit)[j]);
    panels.set(unit, tuned.row(unit));
    if (step % 64 == 0) context.report(step, steps);
  }
  return Matrix<T>(tuned.view());
}

}  // namespace covey
