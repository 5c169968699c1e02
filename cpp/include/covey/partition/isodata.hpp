#pragma once

#include <set>

#include "covey/partition/evidence/groups.hpp"
#include "covey/partition/evidence/sample.hpp"
#include "covey/partition/kmeans.hpp"

/// ISODATA (Ball and Hall, 1965): k-means that discards, splits and merges clusters.
namespace covey {

/// Thresholds that are not given are set so as to keep the groups that clear valleys separate or,
/// if there are none, the k clusters that were asked for.
struct IsodataOptions {
  std::optional<double> min_size = {};      // a lighter cluster is discarded
  std::optional<double> max_std = {};       // one that is wider in any column is split
  std::optional<double> min_distance = {};  // centres that are closer are merged
  std::optional<Index> max_merges = {};     // in one iteration
  Index max_iter = 100;
  Weights sample_weight = {};
  std::uint64_t seed = 0;
};

/// The clusters that an iteration settled on after its discards, and what it did to them.
struct IsodataStep {
  Index clusters = 0;
  double sse = 0;
  Index discarded = 0, split = 0, merged = 0;
};

template <class T>
struct Isodata {
  Partition<T> partition;  // not converged if it stopped at max_iter or at a cycle
  std::vector<IsodataStep> history;
  double min_size = 0, max_std = 0, min_distance = 0;
};

namespace detail {

inline constexpr Stop isodata_stop{.max_iter = 300, .tol = 1e-6};

inline Isodata<float> narrowed(Isodata<double> wide) {
  return {.partition = narrowed(std::move(wide.partition)),
          .history = std::move(wide.history),
          .min_size = wide.min_size,
          .max_std = wide.max_std,
          .min_distance = wide.min_distance};
}

struct Width {
  double deviation;
  Index column;
};

/// Each cell's largest standard deviation in any one column.
template <class T>
std::vector<Width> cell_widths(const Assigner<T>& assigner, const Cells& cells) {
  const MatrixView<T> X = assigner.data();
  const Labels labels = assigner.labels();
  Matrix<double> squares(cells.means.rows, X.cols);
  for (Index i = 0; i < X.rows; ++i) {
    const double *mean = cells.means.row(labels[i]), weight = weight_of(assigner.weights(), i);
    double* sum = squares.row(labels[i]);
    for (Index j = 0; j < X.cols; ++j)
      sum[j] += weight * (X.row(i)[j] - mean[j]) * (X.row(i)[j] - mean[j]);
  }
  std::vector<Width> widths;
  for (Index c = 0; c < squares.rows; ++c) {
    const double* widest = std::max_element(squares.row(c), squares.row(c + 1));
    widths.push_back({std::sqrt(*widest / cells.weights[c]), widest - squares.row(c)});
  }
  return widths;
}

template <class T>
std::vector<CellPair> nearest_pairs(const Matrix<T>& centers, const Context& context) {
  return cheapest_partners(centers, [](Row, Row, double square) { return square; }, context);
}

/// The centres of the clusters that default thresholds should keep. `start` is the caller's, or has
/// no rows. It leaves k only for groups that clear valleys separate.
template <class T>
Matrix<T> clusters_to_keep(MatrixView<T> X, Index k, MatrixView<T> start,
                           const IsodataOptions& options, const Context& context) {
  const Context::Stage stage(context, 0, 1);
  const SortedRows<T> data(X, options.sample_weight, context);
  Random random(options.seed);
  const Sample<T> sample(data, Rounding(data.view()), random, context);
  const CellRange cells{.least = std::clamp<Index>(2 * k, 64, 512), .most = 512};
  const SeparateGroups<T> groups = find_groups(sample.view(), cells, random, context);
  const auto settled = [&](MatrixView<T> centers) {
    Assigner<T> assigner(data.view(), data.weights(), context);
    return lloyd(assigner, Matrix<T>(centers), isodata_stop, context).centers;
  };
  if (groups.count() > 1 && groups.count() >= k) return settled(groups.means.view());

  const KMeansOptions plain{.sample_weight = data.weights(), .seed = options.seed};
  Matrix<T> asked =
      start.rows > 0 ? settled(start) : kmeans(data.view(), k, plain, context).centers;
  if (groups.count() == 1 || weakest_border(sample.view(), asked.view(), context) >= likely_valley)
    return asked;
  return settled(groups.means.view());
}

/// Sets the thresholds that were not given so that the clusters of `kept` would be left as they
/// are.
template <class T>
void choose_thresholds(Isodata<T>& result, Assigner<T>& assigner, Index k, const Matrix<T>& kept,
                       const IsodataOptions& options, const Context& context) {
  double lightest = infinity<double>;
  if (kept.rows > 0) {
    const Cells cells = assigner.assign(kept.view());
    const double widest =
        std::ranges::max(cell_widths(assigner, cells), {}, &Width::deviation).deviation;
    lightest = std::ranges::min(cells.weights);
    result.max_std = 1.2 * widest;
    result.min_distance =
        kept.rows == 1 ? 4 * widest : 0.75 * std::sqrt(nearest_pairs(kept, context)[0].cost);
  }
  const Weights weights = options.sample_weight;
  const double total =
      weights.empty() ? double(assigner.rows()) : std::reduce(weights.begin(), weights.end());
  const double average = total / double(std::max(k, kept.rows));
  result.min_size = options.min_size.value_or(std::min(lightest / 2, average / 50));
  // A default must not undo what a given threshold asks for.
  result.max_std =
      options.max_std.value_or(std::max(result.max_std, options.min_distance.value_or(0)));
  result.min_distance = options.min_distance.value_or(
      std::min(result.min_distance, options.max_std.value_or(infinity<double>)));
}

/// Takes the weight from the rows of light cells that lie far from every heavy one. Left in, they
/// would drag one centre after another away to be discarded. Returns whether there were any.
template <class T>
bool mute_strays(const Assigner<T>& assigner, const Fit<T>& fit, double min_size,
                 std::vector<double>& weights) {
  constexpr double far_in_radii = 5;
  const double distant = far_in_radii * far_in_radii * fit.cells.error / fit.cells.total_weight();
  const std::vector<double>& masses = fit.cells.weights;
  if (std::ranges::max(masses) < min_size) return false;
  std::vector<bool> stray(masses.size(), true);
  for (Index c = 0; c < fit.centers.rows; ++c)
    for (Index other = 0; other < fit.centers.rows && stray[c]; ++other)
      stray[c] =
          masses[c] < min_size &&
          (masses[other] < min_size || squared_distance(fit.centers.row(c), fit.centers.row(other),
                                                        fit.centers.cols) > distant);
  if (std::find(stray.begin(), stray.end(), true) == stray.end()) return false;
  weights.resize(assigner.rows(), 1);
  const Labels labels = assigner.labels();
  for (Index i = 0; i < assigner.rows(); ++i) weights[i] *= !stray[labels[i]];
  return true;
}

/// Removes the centres of light cells, but at most half at once: their rows may fill the others.
template <class T>
Index discard_light(Matrix<T>& centers, const Cells& cells, double min_size) {
  std::vector<double> shortfall;
  for (const double weight : cells.weights)
    shortfall.push_back(weight > 0 ? min_size - weight : infinity<double>);
  std::vector<Row> light = greatest(shortfall, centers.rows / 2);
  std::ranges::sort(light, std::greater{});
  for (const Row c : light) centers.remove(c);
  return std::ssize(light);
}

/// `start` has k rows, or none.
template <class T>
Isodata<T> run_isodata(MatrixView<T> X, Index k, MatrixView<T> start, const IsodataOptions& options,
                       const Context& context) {
  require(options.max_iter >= 1, "max_iter must be at least 1, not ", options.max_iter);
  require(options.min_size.value_or(0) >= 0 && options.max_std.value_or(0) >= 0 &&
              options.min_distance.value_or(0) >= 0 && options.max_merges.value_or(0) >= 0,
          "min_size, max_std, min_distance and max_merges must not be negative");
  Isodata<T> result;
  std::vector<double> masses(options.sample_weight.begin(), options.sample_weight.end());
  std::optional<Assigner<T>> assigner(std::in_place, X, masses, context);
  const Matrix<T> kept = options.max_std && options.min_distance
                             ? Matrix<T>()
                             : clusters_to_keep(X, k, start, options, context);
  choose_thresholds(result, *assigner, k, kept, options, context);

  const bool self_guided = !options.max_std && !options.min_distance && !options.max_merges;
  Random random(options.seed);
  Matrix<T> centers = start.rows > 0 ? Matrix<T>(start)
                                     : seed(X, options.sample_weight, k, Seeding::kmeans_plus_plus,
                                            random, context);
  // One width and one distance cannot lead to groups of unequal spread, so go there in one step.
  if (self_guided && kept.rows != k && options.max_iter > 1)
    result.history.push_back({.clusters = k,
                              .sse = assigner->assign(centers.view()).error,
                              .split = std::max<Index>(0, kept.rows - k),
                              .merged = std::max<Index>(0, k - kept.rows)});
  if (self_guided && (kept.rows == k || options.max_iter > 1)) centers = kept;

  std::set<std::tuple<Index, float, Index>> seen;
  for (Index iteration = 1 + std::ssize(result.history);; ++iteration) {
    const Context::Stage stage(context, iteration - 1, options.max_iter);
    IsodataStep step;
    Fit<T> fit;
    for (bool settled = false;;) {
      if (settled && mute_strays(*assigner, fit, result.min_size, masses))
        assigner.emplace(X, masses, context);
      const Index discarded = discard_light(
          centers, settled ? fit.cells : assigner->assign(centers.view()), result.min_size);
      step.discarded += discarded;
      if (settled && discarded == 0) break;
      if ((settled = discarded == 0))
        centers = (fit = lloyd(*assigner, centers, isodata_stop, context)).centers;
    }
    step.clusters = centers.rows, step.sse = fit.cells.error;

    const auto split = [&] {
      const std::vector<Width> widths = cell_widths(*assigner, fit.cells);
      for (Index c = 0; c < step.clusters && fit.cells.error > 0; ++c) {
        if (widths[c].deviation <= result.max_std || fit.cells.weights[c] < 2 * result.min_size)
          continue;
        std::vector<double> offset(X.cols);
        offset[widths[c].column] = widths[c].deviation;
        split_center(centers, c, offset);
      }
      return step.split = centers.rows - step.clusters;
    };
    const auto merge = [&] {
      std::vector<CellPair> pairs = nearest_pairs(centers, context);
      std::erase_if(pairs, [&](const CellPair& pair) {
        return !(std::sqrt(pair.cost) < result.min_distance);
      });
      std::vector<double> weights = fit.cells.weights;
      return step.merged =
                 merge_cells(centers, weights, pairs, options.max_merges.value_or(centers.rows));
    };
    // Splits and merges take turns in having the first say.
    const bool changed = iteration % 2 ? split() || merge() : merge() || split();
    const bool cycling =
        !seen.emplace(step.clusters, float(std::log(step.sse)), iteration % 2).second;
    const bool last = !changed || cycling || iteration == options.max_iter;
    if (last) step.split = step.merged = 0;
    result.history.push_back(step);
    if (!last) continue;
    fit.n_iter = iteration, fit.converged = !changed;
    fit.cells = assigner.emplace(X, options.sample_weight, context).assign(fit.centers.view());
    result.partition = to_partition(assigner->labels(), std::move(fit));
    return result;
  }
}

}  // namespace detail

/// From k clusters.
template <Real T>
Isodata<T> isodata(MatrixView<T> X, Index k, const IsodataOptions& options = {},
                   const Context& context = Context{}) {
  if constexpr (std::same_as<T, float>)
    if (needs_float64(X))
      return detail::narrowed(isodata(detail::widened(X).view(), k, options, context));
  detail::check_fit_input(X, options.sample_weight, k, context);
  detail::require_distinct(k, detail::distinct_rows(X, options.sample_weight, context));
  return detail::run_isodata(X, k, {}, options, context);
}

/// From given centres.
template <Real T>
Isodata<T> isodata(MatrixView<T> X, MatrixView<T> start, const IsodataOptions& options = {},
                   const Context& context = Context{}) {
  if constexpr (std::same_as<T, float>)
    if (needs_float64(X))
      return detail::narrowed(
          isodata(detail::widened(X).view(), detail::widened(start).view(), options, context));
  detail::check_fit_input(X, options.sample_weight, start.rows, context);
  check_centers(start, X, "init", context);
  return detail::run_isodata(X, start.rows, start, options, context);
}

}  // namespace covey
