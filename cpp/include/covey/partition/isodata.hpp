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

/// The clusters, what each iteration did, and the thresholds that were in force.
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
std::vector<Width> cell_widths(MatrixView<T> X, Weights weights, const Labels& labels,
                               const Cells& cells) {
  Matrix<double> squares(cells.means.rows, X.cols);
  for (Index i = 0; i < X.rows; ++i) {
    const double* mean = cells.means.row(labels[i]);
    const double weight = weight_of(weights, i);
    double* sum = squares.row(labels[i]);
    for (Index j = 0; j < X.cols; ++j)
      sum[j] += weight * (X.row(i)[j] - mean[j]) * (X.row(i)[j] - mean[j]);
  }
  std::vector<Width> widths;
  for (Index c = 0; c < squares.rows; ++c) {
    const double* widest = std::max_element(squares.row(c), squares.row(c + 1));
    widths.push_back(
        {.deviation = std::sqrt(*widest / cells.weights[c]), .column = widest - squares.row(c)});
  }
  return widths;
}

template <class T>
std::vector<CellPair> nearest_pairs(const Matrix<T>& centers, const Context& context) {
  return cheapest_partners(centers, [](Row, Row, double square) { return square; }, context);
}

/// The centres of the clusters that default thresholds should keep. `start` is the caller's, or has
/// no rows. It leaves k only for groups that clear valleys separate, and for fewer only if k
/// clusters cut through one of them.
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
  if (groups.count() == 1 || !cuts_a_cloud(sample.view(), asked.view(), context)) return asked;
  return settled(groups.means.view());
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

/// One run of ISODATA.
template <class T>
class IsodataRun {
 public:
  /// `start` has k rows, or none.
  IsodataRun(MatrixView<T> X, Index k, MatrixView<T> start, const IsodataOptions& options,
             const Context& context)
      : X_(X),
        options_(options),
        context_(context),
        masses_(options.sample_weight.begin(), options.sample_weight.end()) {
    require(options.max_iter >= 1, "max_iter must be at least 1, not ", options.max_iter);
    require(options.min_size.value_or(0) >= 0 && options.max_std.value_or(0) >= 0 &&
                options.min_distance.value_or(0) >= 0 && options.max_merges.value_or(0) >= 0,
            "min_size, max_std, min_distance and max_merges must not be negative");
    assigner_.emplace(X, masses_, context);
    const bool has_both = options.max_std && options.min_distance;
    const Matrix<T> kept = has_both ? Matrix<T>() : clusters_to_keep(X, k, start, options, context);
    choose_thresholds(k, kept);
    Random random(options.seed);
    centers_ = start.rows > 0
                   ? Matrix<T>(start)
                   : seed(X, options.sample_weight, k, Seeding::kmeans_plus_plus, random, context);
    if (!options.max_std && !options.min_distance && !options.max_merges) go_straight_to(kept);
  }

  Isodata<T> run() {
    std::set<std::tuple<Index, float, Index>> seen;
    for (Index iteration = 1 + std::ssize(result_.history);; ++iteration) {
      const Context::Stage stage(context_, iteration - 1, options_.max_iter);
      IsodataStep step = discard_and_settle();
      // Splits and merges take turns in having the first say.
      if (iteration % 2 == 0) step.merged = merge();
      if (step.merged == 0) step.split = split();
      if (iteration % 2 == 1 && step.split == 0) step.merged = merge();
      const bool changed = step.split + step.merged > 0;
      // Rounded to float32, the error of a state that has come again is the same to the bit.
      const bool is_cycle =
          !seen.emplace(step.clusters, float(std::log(step.sse)), iteration % 2).second;
      if (changed && !is_cycle && iteration < options_.max_iter) {
        result_.history.push_back(step);
        continue;
      }
      result_.history.push_back(
          {.clusters = step.clusters, .sse = step.sse, .discarded = step.discarded});
      fit_.n_iter = iteration;
      fit_.converged = !changed;
      return finish();
    }
  }

 private:
  /// Sets those that were not given so that the clusters of `kept` would be left as they are.
  void choose_thresholds(Index k, const Matrix<T>& kept) {
    double lightest = infinity<double>, max_std = 0, min_distance = 0;
    if (kept.rows > 0) {
      const Cells cells = assigner_->assign(kept.view());
      const std::vector<Width> widths = cell_widths(X_, masses_, assigner_->labels(), cells);
      const double widest = std::ranges::max(widths, {}, &Width::deviation).deviation;
      lightest = std::ranges::min(cells.weights);
      max_std = 1.2 * widest;
      min_distance =
          kept.rows == 1 ? 4 * widest : 0.75 * std::sqrt(nearest_pairs(kept, context_)[0].cost);
    }
    const double total =
        masses_.empty() ? double(X_.rows) : std::reduce(masses_.begin(), masses_.end());
    const double average = total / double(std::max(k, kept.rows));
    result_.min_size = options_.min_size.value_or(std::min(lightest / 2, average / 50));
    // A default must not undo what a given threshold asks for.
    result_.max_std =
        options_.max_std.value_or(std::max(max_std, options_.min_distance.value_or(0)));
    result_.min_distance = options_.min_distance.value_or(
        std::min(min_distance, options_.max_std.value_or(infinity<double>)));
  }

  /// One width and one distance cannot lead to groups of unequal spread, so this goes there in one
  /// step.
  void go_straight_to(const Matrix<T>& kept) {
    const Index gained = kept.rows - centers_.rows;
    if (gained != 0 && options_.max_iter == 1) return;
    if (gained != 0)
      result_.history.push_back({.clusters = centers_.rows,
                                 .sse = assigner_->assign(centers_.view()).error,
                                 .split = std::max<Index>(0, gained),
                                 .merged = std::max<Index>(0, -gained)});
    centers_ = kept;
  }

  /// Discards light cells and lets the rest settle, until the settled ones are all heavy enough.
  IsodataStep discard_and_settle() {
    Index discarded = 0;
    for (;;) {
      const Index light =
          discard_light(centers_, assigner_->assign(centers_.view()), result_.min_size);
      discarded += light;
      if (light > 0) continue;
      fit_ = lloyd(*assigner_, centers_, isodata_stop, context_);
      centers_ = fit_.centers;
      if (mute_strays(*assigner_, fit_, result_.min_size, masses_))
        assigner_.emplace(X_, masses_, context_);
      const Index still_light = discard_light(centers_, fit_.cells, result_.min_size);
      discarded += still_light;
      if (still_light == 0)
        return {.clusters = centers_.rows, .sse = fit_.cells.error, .discarded = discarded};
    }
  }

  /// These two change the centres, and return how many clusters they split or pairs they merged.
  Index split() {
    const Index k = centers_.rows;
    if (fit_.cells.error == 0) return 0;
    const std::vector<Width> widths = cell_widths(X_, masses_, assigner_->labels(), fit_.cells);
    for (Index c = 0; c < k; ++c) {
      if (widths[c].deviation <= result_.max_std || fit_.cells.weights[c] < 2 * result_.min_size)
        continue;
      std::vector<double> offset(X_.cols);
      offset[widths[c].column] = widths[c].deviation;
      split_center(centers_, c, offset);
    }
    return centers_.rows - k;
  }

  Index merge() {
    std::vector<CellPair> pairs = nearest_pairs(centers_, context_);
    std::erase_if(pairs, [&](const CellPair& pair) {
      return !(std::sqrt(pair.cost) < result_.min_distance);
    });
    std::vector<double> weights = fit_.cells.weights;
    return merge_cells(centers_, weights, pairs, options_.max_merges.value_or(centers_.rows));
  }

  /// The strays get their weight back, so that the error counts every row.
  Isodata<T> finish() {
    assigner_.emplace(X_, options_.sample_weight, context_);
    fit_.cells = assigner_->assign(fit_.centers.view());
    result_.partition = to_partition(assigner_->labels(), std::move(fit_));
    return std::move(result_);
  }

  const MatrixView<T> X_;
  const IsodataOptions& options_;
  const Context& context_;
  std::vector<double> masses_;  // the weights, with none for strays
  std::optional<Assigner<T>> assigner_;
  Matrix<T> centers_;
  Fit<T> fit_;  // the last that settled
  Isodata<T> result_;
};

}  // namespace detail

/// Starts from k clusters, and discards, splits and merges them until the thresholds hold. Throws
/// TooFewDistinctRows as kmeans does.
template <Real T>
Isodata<T> isodata(MatrixView<T> X, Index k, const IsodataOptions& options = {},
                   const Context& context = Context{}) {
  if constexpr (std::same_as<T, float>)
    if (needs_float64(X))
      return detail::narrowed(isodata(detail::widened(X).view(), k, options, context));
  detail::check_fit_input(X, options.sample_weight, k, context);
  detail::require_distinct(k, detail::distinct_rows(X, options.sample_weight, context));
  return detail::IsodataRun<T>(X, k, {}, options, context).run();
}

/// The same from given centres.
template <Real T>
Isodata<T> isodata(MatrixView<T> X, MatrixView<T> start, const IsodataOptions& options = {},
                   const Context& context = Context{}) {
  if constexpr (std::same_as<T, float>)
    if (needs_float64(X))
      return detail::narrowed(
          isodata(detail::widened(X).view(), detail::widened(start).view(), options, context));
  detail::check_fit_input(X, options.sample_weight, start.rows, context);
  detail::check_centers(start, X.cols, "init", context);
  return detail::IsodataRun<T>(X, start.rows, start, options, context).run();
}

}  // namespace covey
