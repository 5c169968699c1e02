#pragma once

#include "covey/partition/kmeans.hpp"
#include "covey/som/batch.hpp"
#include "covey/som/online.hpp"
#include "covey/stats/principal_axes.hpp"

/// Kohonen's self-organizing map.
namespace covey {

/// A trained map.
template <class T>
struct Som {
  Matrix<T> weights;  // one row per unit
  Lattice lattice;
  Index epochs = 0;  // that were run
};

namespace detail {

inline Som<float> narrowed(const Som<double>& wide) {
  return {.weights = Matrix<float>(wide.weights.view()),
          .lattice = wide.lattice,
          .epochs = wide.epochs};
}

/// A flat sheet over the first two principal components, the longer side along the first.
template <class T>
Matrix<T> principal_sheet(MatrixView<T> X, Weights weights, const Lattice& lattice,
                          const Context& context) {
  constexpr double deviations = 2;  // from the middle to an edge
  const PrincipalAxes pca = principal_axes(X, weights, 2, context);
  const double width = double(lattice.cols - 1) + lattice.shift(lattice.rows > 1),
               height = lattice.y(lattice.units() - 1);
  Matrix<T> units(lattice.units(), X.cols);
  for (Index u = 0; u < units.rows; ++u) {
    double along[2] = {width > 0 ? 2 * lattice.x(u) / width - 1 : 0,
                       height > 0 ? 2 * lattice.y(u) / height - 1 : 0};
    if (height > width) std::swap(along[0], along[1]);
    for (int a = 0; a < 2; ++a) along[a] *= deviations * std::sqrt(pca.variances[a]);
    for (Index j = 0; j < X.cols; ++j)
      units.row(u)[j] =
          T(pca.mean[j] + along[0] * pca.axes.row(0)[j] + along[1] * pca.axes.row(1)[j]);
  }
  return units;
}

/// Whether the units moved by less than `tol` of their spread.
template <class T>
bool has_settled(const Matrix<T>& before, const Matrix<T>& after, double tol) {
  std::vector<double> middle(after.cols);
  for (Index i = 0; i < after.rows * after.cols; ++i)
    middle[i % after.cols] += after.values[i] / double(after.rows);
  double spread = 0;
  for (Index u = 0; u < after.rows; ++u)
    spread += squared_distance(after.row(u), middle.data(), after.cols);
  return squared_distance(before.row(0), after.row(0), after.rows * after.cols) <=
         tol * tol * spread;
}

template <class T, class Epoch>
Som<T> train(Som<T> map, Index epochs, double tol, Epoch run_epoch) {
  while (map.epochs < epochs) {
    const bool may_stop = tol > 0 && double(map.epochs) >= Decay::ordering_time * double(epochs);
    const Matrix<T> before = may_stop ? map.weights : Matrix<T>();
    run_epoch(map.weights, map.epochs);
    ++map.epochs;
    if (may_stop && has_settled(before, map.weights, tol)) break;
  }
  return map;
}

template <class T>
void check_map(MatrixView<T> start, Index dims, const Lattice& lattice, const Context& context) {
  lattice.check();
  check_points(start, "init", context, false);
  require(start.rows == lattice.units() && start.cols == dims, "init must hold ", lattice.units(),
          " units of ", dims, " values, not ", start.rows, " of ", start.cols);
}

}  // namespace detail

/// About 5 sqrt(n) units (Vesanto's rule), at most 2,500, in the proportions of the two leading
/// components.
template <Real T>
Lattice lattice_for(MatrixView<T> X, Weights weights, bool hexagonal, bool toroidal,
                    const Context& context = Context{}) {
  detail::check_fit_input(X, weights, 1, context);
  const detail::PrincipalAxes pca = detail::principal_axes(X, weights, 2, context);
  const double units =
      std::min(2500.0, 5 * std::sqrt(double(detail::effective_rows(weights, X.rows))));
  const double ratio = pca.variances[1] > 0
                           ? std::clamp(std::sqrt(pca.variances[0] / pca.variances[1]), 1.0, 3.0)
                           : 3;
  Index height = X.cols == 1 ? 1 : std::max<Index>(1, std::llround(std::sqrt(units / ratio)));
  if (hexagonal && toroidal && height > 1) height += height % 2;
  return {.rows = height,
          .cols = std::llround(units / double(height)),
          .hexagonal = hexagonal,
          .toroidal = toroidal};
}

/// The untrained units that options.init asks for.
template <Real T>
Matrix<T> initial_units(MatrixView<T> X, const Lattice& lattice, const SomOptions& options = {},
                        const Context& context = Context{}) {
  detail::check_fit_input(X, options.sample_weight, 1, context);
  lattice.check();
  detail::require_memory(8.0 * double(lattice.units()) * double(X.cols + 1) * sizeof(double),
                         "this map");
  detail::Random random(~options.seed);
  return options.init == SomStart::pca
             ? detail::principal_sheet(X, options.sample_weight, lattice, context)
             : detail::random_rows(X, options.sample_weight, lattice.units(), random);
}

/// The batch map of any source, from given units.
template <Real T>
Som<T> som(Source<T>& source, const Lattice& lattice, MatrixView<T> start,
           const SomOptions& options = {}, const Context& context = Context{}) {
  detail::require(options.mode == SomMode::batch,
                  "the online map needs all rows in one place; use the batch mode");
  options.check();
  detail::check_map(start, source.dims(), lattice, context);
  const Index epochs = options.epochs_for(lattice, source.rows());
  return detail::train(Som<T>{.weights = Matrix<T>(start), .lattice = lattice}, epochs, options.tol,
                       [&](Matrix<T>& units, Index epoch) {
                         context.report(epoch, epochs);
                         detail::batch_epoch(source, units, lattice, options.kernel,
                                             options.sigma_for(lattice).at(epoch, epochs), context);
                       });
}

/// The rows that a source's map takes its start and, if it is not given, its shape from.
template <Real T>
Summary<T> map_summary(Source<T>& source, std::uint64_t seed, const Context& context = Context{}) {
  return detail::summary_of(source, 256, Seeding::kmeans_plus_plus, seed, context);
}

/// The batch map of any source, from the start that options.init asks for.
template <Real T>
Som<T> som(Source<T>& source, const Lattice& lattice, SomOptions options = {},
           const Context& context = Context{}) {
  const Summary<T> summary = map_summary(source, options.seed, context);
  options.sample_weight = summary.weights;
  return som(source, lattice, initial_units(summary.rows.view(), lattice, options, context).view(),
             options, context);
}

/// A map of the rows of X, from given units.
template <Real T>
Som<T> som(MatrixView<T> X, const Lattice& lattice, MatrixView<T> start,
           const SomOptions& options = {}, const Context& context = Context{}) {
  if constexpr (std::same_as<T, float>)
    if (needs_float64(X))
      return detail::narrowed(
          som(detail::widened(X).view(), lattice, detail::widened(start).view(), options, context));
  detail::check_fit_input(X, options.sample_weight, 1, context);
  if (options.mode == SomMode::batch) {
    detail::Assigner<T> assigner(X, options.sample_weight, context);
    assigner.postpone_bounds(3);  // the first epochs throw the units about
    return som(assigner, lattice, start, options, context);
  }
  options.check();
  detail::check_map(start, X.cols, lattice, context);
  Som<T> map{.weights = Matrix<T>(start), .lattice = lattice};
  detail::OnlineTrainer<T> trainer(X, map.weights, lattice, options, context);
  return detail::train(std::move(map), options.epochs_for(lattice, X.rows), options.tol,
                       [&](Matrix<T>& units, Index) { trainer.epoch(units); });
}

/// The same from the start that options.init asks for.
template <Real T>
Som<T> som(MatrixView<T> X, const Lattice& lattice, const SomOptions& options = {},
           const Context& context = Context{}) {
  if constexpr (std::same_as<T, float>)
    if (needs_float64(X))
      return detail::narrowed(som(detail::widened(X).view(), lattice, options, context));
  return som(X, lattice, initial_units(X, lattice, options, context).view(), options, context);
}

}  // namespace covey
