#pragma once

#include <optional>

#include "covey/neighbors/dense_scan.hpp"
#include "covey/partition/partition.hpp"
#include "covey/partition/precision.hpp"
#include "covey/partition/refine/refine.hpp"
#include "covey/partition/refine/single_moves.hpp"
#include "covey/partition/refine/sketch.hpp"
#include "covey/partition/seeding.hpp"
#include "covey/partition/summary.hpp"

namespace covey {
namespace detail {

/// With up to this many rows to a cluster, one row weighs enough for single moves to beat Lloyd.
inline constexpr Index few_rows_per_cluster = 30;
/// With up to this many rows in all, trying single moves costs next to nothing.
inline constexpr Index few_rows = 1000;

/// KMeansOptions, checked and with every default settled.
struct KMeansPolicy {
  KMeansMethod method;
  Seeding seeding;
  bool refines;
  Stop stop;
};

inline KMeansPolicy policy_of(const KMeansOptions& options, bool start_is_given) {
  require(options.n_init >= 1, "n_init must be at least 1, not ", options.n_init);
  require(options.max_iter >= 0, "max_iter must be at least 0, not ", options.max_iter);
  require(options.tol.value_or(0) >= 0, "tol must be at least 0");
  const bool refines = options.refine.value_or(!options.init && !start_is_given);
  return {.method = options.method,
          .seeding = options.init.value_or(Seeding::kmeans_plus_plus),
          .refines = refines,
          .stop = {.max_iter = options.max_iter, .tol = options.tol.value_or(refines ? 1e-6 : 0)}};
}

/// Tiny inputs have many local optima and cost next to nothing, so refinement starts several times.
inline Index default_starts(Index rows, Index k) {
  return rows <= few_rows_per_cluster * k ? std::clamp<Index>(1000 / rows, 1, 12) : 1;
}

/// Runs the chosen method. After refinement, few rows also get a try at single moves. The assigner
/// is over X with these weights.
template <class T>
COVEY_NOINLINE Fit<T> settle(MatrixView<T> X, Weights weights, Assigner<T>& assigner,
                             Matrix<T> start, Index k, const KMeansPolicy& policy,
                             const Context& context) {
  KMeansMethod method = policy.method;
  Fit<T> fit{.centers = std::move(start)};
  if (policy.refines || method == KMeansMethod::lloyd)
    fit = lloyd(assigner, std::move(fit.centers), policy.stop, context);
  if (policy.refines && method == KMeansMethod::lloyd &&
      X.rows <= std::max(few_rows, few_rows_per_cluster * k))
    method = KMeansMethod::hartigan;
  if (method != KMeansMethod::lloyd)
    fit = move_single_rows(X, weights, assigner, std::move(fit.centers), method,
                           policy.stop.max_iter, context);
  require_distinct(k, fit.centers.rows);
  return fit;
}

/// Seeds and refines on a Sketch. Returns no centres where that would not pay, or not do.
template <class T>
COVEY_NOINLINE Matrix<T> scout(MatrixView<T> X, Weights weights, Index k,
                               const KMeansPolicy& policy, Random& random, const Context& context) {
  if constexpr (std::same_as<T, double>) {
    if (k == 1 || !Sketch::pays(X)) return {};
    const Sketch sketch(X, context);
    Matrix<float> start = seed(sketch.view(), weights, k, policy.seeding, random, context);
    Assigner<float> assigner(sketch.view(), weights, context);
    Fit<float> fit = refine(assigner, std::move(start), policy.stop, thorough, random, context);
    if (fit.centers.rows == k && Sketch::resolves(fit.cells))
      return sketch.restore(std::move(fit.cells.means));
  }
  return {};
}

/// The centres in lexicographic order, so that the same clusters get the same numbers however the
/// search came upon them.
template <class T>
COVEY_NOINLINE Matrix<T> in_order(const Matrix<T>& centers) {
  std::vector<Row> order = all_rows(centers.rows);
  std::ranges::sort(order, [&](Row a, Row b) {
    return std::lexicographical_compare(centers.row(a), centers.row(a + 1), centers.row(b),
                                        centers.row(b + 1));
  });
  return take_rows(centers.view(), order);
}

/// One run from a fresh start.
template <class T>
COVEY_NOINLINE Partition<T> run_kmeans(MatrixView<T> X, Weights weights, Index k,
                                       const KMeansPolicy& policy, Random& random,
                                       const Context& context) {
  Matrix<T> start = policy.refines ? scout(X, weights, k, policy, random, context) : Matrix<T>();
  const bool scouted = start.rows > 0;
  if (!scouted) start = seed(X, weights, k, policy.seeding, random, context);
  Assigner<T> assigner(X, weights, context);
  if (policy.refines && !scouted)
    start = refine(assigner, std::move(start), policy.stop, thorough, random, context).centers;
  if (policy.refines) start = in_order(start);
  Fit<T> fit = settle(X, weights, assigner, std::move(start), k, policy, context);
  return to_partition(assigner.labels(), std::move(fit));
}

template <class T>
Matrix<T> refine_if_asked(Source<T>& source, MatrixView<T> start, const KMeansPolicy& policy,
                          std::uint64_t seed, const Context& context) {
  if (!policy.refines) return Matrix<T>(start);
  Random random(seed);
  return refine(source, Matrix<T>(start), policy.stop, thorough, random, context).centers;
}

inline void require_lloyd(const KMeansOptions& options) {
  require(options.method == KMeansMethod::lloyd,
          "only the lloyd method works on rows that are not all in one place");
}

}  // namespace detail

/// k clusters of the least error that it can find. Throws TooFewDistinctRows if X has fewer than k
/// different rows of any weight. The same seed gives the same result on any number of threads.
template <Real T>
Partition<T> kmeans(MatrixView<T> X, Index k, const KMeansOptions& options = {},
                    const Context& context = Context{}) {
  if constexpr (std::same_as<T, float>)
    if (needs_float64(X))
      return detail::narrowed(kmeans(detail::widened(X).view(), k, options, context));
  detail::check_fit_input(X, options.sample_weight, k, context);
  const detail::KMeansPolicy policy = detail::policy_of(options, /*start_is_given=*/false);
  const Index starts = options.n_init * (policy.refines ? detail::default_starts(X.rows, k) : 1);
  detail::Random random(options.seed);
  Partition<T> best;
  for (Index run = 0; run < starts; ++run) {
    std::optional<Context::Stage> stage;
    if (starts > 1) stage.emplace(context, run, starts);
    Partition<T> next = detail::run_kmeans(X, options.sample_weight, k, policy, random, context);
    if (run == 0 || next.sse < best.sse) best = std::move(next);
  }
  return best;
}

/// The same from given centres, with no refinement unless the options ask for it.
template <Real T>
Partition<T> kmeans(MatrixView<T> X, MatrixView<T> start, const KMeansOptions& options = {},
                    const Context& context = Context{}) {
  if constexpr (std::same_as<T, float>)
    if (needs_float64(X))
      return detail::narrowed(
          kmeans(detail::widened(X).view(), detail::widened(start).view(), options, context));
  detail::check_fit_input(X, options.sample_weight, start.rows, context);
  const detail::KMeansPolicy policy = detail::policy_of(options, /*start_is_given=*/true);
  detail::check_centers(start, X.cols, "init", context);
  detail::Assigner<T> assigner(X, options.sample_weight, context);
  Matrix<T> centers = detail::refine_if_asked(assigner, start, policy, options.seed, context);
  Fit<T> fit = detail::settle(X, options.sample_weight, assigner, std::move(centers), start.rows,
                              policy, context);
  return detail::to_partition(assigner.labels(), std::move(fit));
}

/// Lloyd's method on any source, from given centres. The source holds its own weights.
template <Real T>
Fit<T> kmeans(Source<T>& source, MatrixView<T> start, const KMeansOptions& options = {},
              const Context& context = Context{}) {
  detail::require_lloyd(options);
  const detail::KMeansPolicy policy = detail::policy_of(options, /*start_is_given=*/true);
  detail::check_centers(start, source.dims(), "init", context);
  Fit<T> fit =
      detail::lloyd(source, detail::refine_if_asked(source, start, policy, options.seed, context),
                    policy.stop, context);
  detail::require_distinct(start.rows, fit.centers.rows);
  return fit;
}

/// The same from a start of its own. Seeding and refinement work on the source's summary, and the
/// iterations after them on every row.
template <Real T>
Fit<T> kmeans(Source<T>& source, Index k, const KMeansOptions& options = {},
              const Context& context = Context{}) {
  detail::require_lloyd(options);
  detail::require(k >= 1, "k must be at least 1, not ", k);
  const detail::KMeansPolicy policy = detail::policy_of(options, /*start_is_given=*/false);
  Fit<T> best;
  for (Index run = 0; run < options.n_init; ++run) {
    const std::uint64_t seed = options.seed + run;
    Matrix<T> start;
    {
      const Context::Stage stage(context, 0, 1);
      const Summary<T> summary =
          detail::summary_of(source, std::max<Index>(4 * k, 64), policy.seeding, seed, context);
      const KMeansOptions on_summary{.init = options.init,
                                     .refine = policy.refines,
                                     .max_iter = policy.refines ? options.max_iter : 0,
                                     .sample_weight = summary.weights,
                                     .seed = seed};
      start = kmeans(summary.rows.view(), k, on_summary, context).centers;
    }
    Fit<T> next = detail::lloyd(source, std::move(start), policy.stop, context);
    detail::require_distinct(k, next.centers.rows);
    if (run == 0 || next.cells.error < best.cells.error) best = std::move(next);
  }
  return best;
}

/// The textbook algorithm: k random rows, then Lloyd's iteration.
template <Real T>
Partition<T> forgy(MatrixView<T> X, Index k, KMeansOptions options = {},
                   const Context& context = Context{}) {
  options.init = Seeding::forgy;
  return kmeans(X, k, options, context);
}

}  // namespace covey
