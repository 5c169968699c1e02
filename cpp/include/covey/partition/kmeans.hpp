#pragma once

#include <optional>

#include "covey/core/duplicates.hpp"
#include "covey/partition/precision.hpp"
#include "covey/partition/refine.hpp"
#include "covey/partition/seeding.hpp"
#include "covey/partition/single_moves.hpp"
#include "covey/partition/sketch.hpp"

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

struct KMeansOptions {
  KMeansMethod method = KMeansMethod::lloyd;
  std::optional<Seeding> init = {};  // k-means++ if not given
  std::optional<bool> refine = {};   // if not given: on, unless the caller chose the start
  Index n_init = 1;
  Index max_iter = 300;
  std::optional<double> tol = {};  // see Stop; if not given: 1e-6 with refinement, else 0
  Weights sample_weight = {};
  std::uint64_t seed = 0;

  Seeding seeding() const { return init.value_or(Seeding::kmeans_plus_plus); }
  bool refines(bool start_is_given) const { return refine.value_or(!init && !start_is_given); }
  Stop stop(bool refined) const { return {max_iter, tol.value_or(refined ? 1e-6 : 0)}; }
};

namespace detail {

inline void require_distinct(Index k, Index distinct) {
  if (k > distinct) throw TooFewDistinctRows(k, distinct);
}

template <class T>
Index distinct_rows(MatrixView<T> X, Weights weights, const Context& context) {
  const Buffer<Row> first = first_occurrences(X, context);
  std::vector<bool> counts(X.rows);
  for (Index i = 0; i < X.rows; ++i)
    if (weight_of(weights, i) > 0) counts[first[i]] = true;
  return std::count(counts.begin(), counts.end(), true);
}

template <class T>
void check_fit_input(MatrixView<T> X, Weights weights, Index k, const Context& context) {
  check_points(X, "X", context);
  check_weights(weights, X.rows, true);
  require(k >= 1, "k must be at least 1, not ", k);
  if (k > X.rows) require_distinct(k, distinct_rows(X, weights, context));
}

template <class T>
Partition<T> to_partition(Labels labels, Fit<T> fit) {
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

/// With up to this many rows to a cluster, one row weighs enough for single moves to beat Lloyd.
inline constexpr Index few_rows_per_cluster = 30;
/// With up to this many rows in all, trying single moves costs next to nothing.
inline constexpr Index few_rows = 1000;

/// Runs the chosen method. After refinement, few rows also get a try at single moves.
template <class T>
Fit<T> settle(Assigner<T>& assigner, Matrix<T> start, Index k, const KMeansOptions& options,
              bool refined, const Context& context) {
  KMeansMethod method = options.method;
  Fit<T> fit{std::move(start), {}};
  if (refined || method == KMeansMethod::lloyd)
    fit = lloyd(assigner, std::move(fit.centers), options.stop(refined), context);
  if (refined && method == KMeansMethod::lloyd &&
      assigner.rows() <= std::max(few_rows, few_rows_per_cluster * k))
    method = KMeansMethod::hartigan;
  if (method != KMeansMethod::lloyd)
    fit = move_single_rows(assigner, std::move(fit.centers), method, options.max_iter, context);
  require_distinct(k, fit.centers.rows);
  return fit;
}

/// Seeds and refines on a Sketch. Returns no centres where that would not pay, or not do.
template <class T>
Matrix<T> scout(MatrixView<T> X, Index k, const KMeansOptions& options, Random& random,
                const Context& context) {
  if constexpr (std::same_as<T, double>) {
    if (k == 1 || !Sketch::pays(X)) return {};
    const Sketch sketch(X, context);
    Matrix<float> start =
        seed(sketch.view(), options.sample_weight, k, options.seeding(), random, context);
    Assigner<float> assigner(sketch.view(), options.sample_weight, context);
    Fit<float> fit =
        refine(assigner, std::move(start), options.stop(true), thorough, random, context);
    if (fit.centers.rows == k && Sketch::resolves(fit.cells))
      return sketch.restore(std::move(fit.cells.means));
  }
  return {};
}

template <class T>
Matrix<T> refine_if_asked(Source<T>& source, MatrixView<T> start, const KMeansOptions& options,
                          const Context& context) {
  if (!options.refines(true)) return Matrix<T>(start);
  Random random(options.seed);
  return refine(source, Matrix<T>(start), options.stop(true), thorough, random, context).centers;
}

/// The centres in lexicographic order, so that the same clusters get the same numbers however the
/// search came upon them.
template <class T>
Matrix<T> in_order(const Matrix<T>& centers) {
  std::vector<Row> order = all_rows(centers.rows);
  std::ranges::sort(order, [&](Row a, Row b) {
    return std::lexicographical_compare(centers.row(a), centers.row(a + 1), centers.row(b),
                                        centers.row(b + 1));
  });
  return take_rows(centers.view(), order);
}

inline void check_options(const KMeansOptions& options) {
  require(options.n_init >= 1, "n_init must be at least 1, not ", options.n_init);
  require(options.max_iter >= 0, "max_iter must be at least 0, not ", options.max_iter);
  require(options.tol.value_or(0) >= 0, "tol must be at least 0");
}

/// Tiny inputs have many local optima and cost next to nothing, so refinement starts several times.
inline Index default_starts(Index rows, Index k) {
  return rows <= few_rows_per_cluster * k ? std::clamp<Index>(1000 / rows, 1, 12) : 1;
}

}  // namespace detail

/// k clusters of the least error that it can find.
template <Real T>
Partition<T> kmeans(MatrixView<T> X, Index k, const KMeansOptions& options = {},
                    const Context& context = Context{}) {
  if constexpr (std::same_as<T, float>)
    if (needs_float64(X))
      return detail::narrowed(kmeans(detail::widened(X).view(), k, options, context));
  detail::check_fit_input(X, options.sample_weight, k, context);
  detail::check_options(options);
  const bool refined = options.refines(false);
  const Index starts = options.n_init * (refined ? detail::default_starts(X.rows, k) : 1);
  Random random(options.seed);
  std::optional<Partition<T>> best;
  for (Index run = 0; run < starts; ++run) {
    std::optional<Context::Stage> stage;
    if (starts > 1) stage.emplace(context, run, starts);
    Matrix<T> start = refined ? detail::scout(X, k, options, random, context) : Matrix<T>();
    const bool scouted = start.rows > 0;
    if (!scouted)
      start = detail::seed(X, options.sample_weight, k, options.seeding(), random, context);
    Assigner<T> assigner(X, options.sample_weight, context);
    if (refined && !scouted)
      start = detail::refine(assigner, std::move(start), options.stop(true), detail::thorough,
                             random, context)
                  .centers;
    if (refined) start = detail::in_order(start);
    Fit<T> fit = detail::settle(assigner, std::move(start), k, options, refined, context);
    if (!best || fit.cells.error < best->sse)
      best = detail::to_partition(assigner.labels(), std::move(fit));
  }
  return std::move(*best);
}

/// The same from given centres.
template <Real T>
Partition<T> kmeans(MatrixView<T> X, MatrixView<T> start, const KMeansOptions& options = {},
                    const Context& context = Context{}) {
  if constexpr (std::same_as<T, float>)
    if (needs_float64(X))
      return detail::narrowed(
          kmeans(detail::widened(X).view(), detail::widened(start).view(), options, context));
  detail::check_fit_input(X, options.sample_weight, start.rows, context);
  detail::check_options(options);
  check_centers(start, X, "init", context);
  Assigner<T> assigner(X, options.sample_weight, context);
  Fit<T> fit = detail::settle(assigner, detail::refine_if_asked(assigner, start, options, context),
                              start.rows, options, options.refines(true), context);
  return detail::to_partition(assigner.labels(), std::move(fit));
}

/// Lloyd's method on any source, from given centres.
template <Real T>
Fit<T> kmeans(Source<T>& source, MatrixView<T> start, const KMeansOptions& options = {},
              const Context& context = Context{}) {
  require(options.method == KMeansMethod::lloyd,
          "only the lloyd method works on rows that are not all in one place");
  detail::check_options(options);
  check_points(start, "init", context, false);
  Fit<T> fit = lloyd(source, detail::refine_if_asked(source, start, options, context),
                     options.stop(options.refines(true)), context);
  detail::require_distinct(start.rows, fit.centers.rows);
  return fit;
}

/// The textbook algorithm: k random rows, then Lloyd's iteration.
template <Real T>
Partition<T> forgy(MatrixView<T> X, Index k, KMeansOptions options = {},
                   const Context& context = Context{}) {
  options.init = Seeding::forgy;
  return kmeans(X, k, options, context);
}

/// Starting centres alone.
template <Real T>
Matrix<T> initial_centers(MatrixView<T> X, Index k, const KMeansOptions& options = {},
                          const Context& context = Context{}) {
  check_points(X, "X", context);
  check_weights(options.sample_weight, X.rows, true);
  require(k >= 1, "k must be at least 1, not ", k);
  Random random(options.seed);
  return detail::seed(X, options.sample_weight, k, options.seeding(), random, context);
}

}  // namespace covey
