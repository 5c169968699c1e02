#pragma once

#include "covey/partition/kmeans.hpp"
#include "covey/partition/scores.hpp"
#include "covey/partition/silhouette.hpp"
#include "covey/search/principal_axes.hpp"

namespace covey {

enum class Criterion {
  automatic,  // the knee, if the gap statistic says that it beats one cluster; else 1
  knee,
  silhouette,
  calinski_harabasz,
  gap
};

struct ChooseKOptions {
  Criterion criterion = Criterion::automatic;
  Weights sample_weight = {};
  std::uint64_t seed = 0;
  double tol = 1e-6;  // for each k; see Stop
};

template <class T>
struct KChoice {
  Index best = 1, knee = 1;
  std::vector<Index> ks;       // ascending, without those above the number of distinct rows
  std::vector<double> scores;  // the criterion for each k; NaN where it is undefined
  std::vector<Partition<T>> partitions;
};

namespace detail {

/// Calls found(fit) for each ascending k that the distinct rows allow, each grown from the one
/// before.
template <class T, class Found>
void sweep(Assigner<T>& assigner, std::span<const Index> ks, double tol, Random& random,
           const Context& context, Found found) {
  const KMeansOptions options{.tol = tol};
  Fit<T> fit = single_cell(assigner, context);
  for (const Index k : ks) {
    const Context::Stage stage(context, k - 1, ks.back());
    while (fit.centers.rows < k) {
      const Index before = fit.centers.rows;
      const Survey<T> survey = assigner.survey();
      fit = lloyd(assigner, split_cells(fit, survey, greatest(survey.errors, k - before)),
                  brisk.after_split, context);
      if (fit.centers.rows == before) return;
    }
    fit = refine(assigner, std::move(fit.centers), options.stop(true), brisk, random, context);
    fit = settle(assigner, std::move(fit.centers), k, options, true, context);
    found(fit);
  }
}

/// The variance that rounding hides in each row. A column counts as rounded if its closest values
/// are at most 1 apart and that step recurs: ratings 1 to 5 are one spread, not five sharp
/// clusters.
template <class T>
double rounding_variance(MatrixView<T> X) {
  const Index stride = 1 + X.rows / 1000;
  double variance = 0;
  for (Index j = 0; j < X.cols; ++j) {
    std::vector<double> steps;
    for (Index i = 0; i < X.rows; i += stride) steps.push_back(X.row(i)[j]);
    std::ranges::sort(steps);
    steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
    if (steps.size() < 3) continue;
    std::adjacent_difference(steps.begin(), steps.end(), steps.begin());
    std::partial_sort(steps.begin() + 1, steps.begin() + 3, steps.end());
    if (steps[1] <= 1 && steps[2] <= steps[1] * 1.0001) variance += steps[1] * steps[1] / 12;
  }
  return variance;
}

/// The error for each k, from k = 1 on.
struct ErrorCurve {
  std::vector<Index> ks;
  std::vector<double> errors;

  double log_share(std::size_t i) const {
    return std::log(std::max(errors[i] / errors[0], 1e-300));
  }

  /// How many times faster the log of the error falls on the way to point i than anywhere after it.
  double sharpness(std::size_t i) const {
    const auto fall = [&](std::size_t to) {
      return (log_share(to - 1) - log_share(to)) / double(ks[to] - ks[to - 1]);
    };
    if (i == 0) return 0;
    double later = 1e-9;
    for (std::size_t to = i + 1; to < ks.size(); ++to)
      later = std::max(later, errors[to] > 0 ? fall(to) : 0);
    return i + 1 < ks.size() && errors[i + 1] > 0 ? fall(i) / later : errors[i] > 0 ? 1 : 0.5;
  }
};

struct Gap {
  double value, error;
};

/// The gap statistic (Tibshirani, Walther and Hastie, 2001) at the given points of the curve, less
/// its value at k = 1. The reference is uniform in a box with the data's principal variances.
template <class T>
std::vector<Gap> gaps(const Assigner<T>& data, const ErrorCurve& curve,
                      std::span<const std::size_t> points, Random& random, const Context& context) {
  constexpr Index references = 8, reference_rows = 2000, exact_axes = 12;
  const Index d = data.dims(), leading = std::min(d, exact_axes);
  const PrincipalAxes axes = principal_axes(data.data(), data.weights(), leading, context);
  std::vector<double> sides = axes.variances;
  const double rest = std::max(0.0, axes.total_variance - std::reduce(sides.begin(), sides.end()));
  sides.resize(d, rest / double(std::max<Index>(1, d - leading)));
  for (double& side : sides) side = std::sqrt(side / axes.total_variance);

  Matrix<float> box(std::min(effective_rows(data.weights(), data.rows()),
                             std::max(reference_rows, 20 * curve.ks.back())),
                    d);
  std::vector<double> sums(points.size()), squares(points.size());
  for (Index r = 0; r < references; ++r) {
    const Context::Stage stage(context, 0, 1);
    for (Index i = 0; i < box.rows * d; ++i) box.values[i] = float(random.uniform() * sides[i % d]);
    Assigner<float> assigner(box.view(), {}, context);
    const double whole = single_cell(assigner, context).cells.error;
    for (std::size_t p = 0; p < points.size(); ++p) {
      auto start =
          seed(box.view(), {}, curve.ks[points[p]], Seeding::kmeans_plus_plus, random, context);
      const double error =
          refine(assigner, std::move(start), {20, 1e-4}, brisk, random, context).cells.error;
      const double log_share = std::log(std::max(error / whole, 1e-300));
      sums[p] += log_share, squares[p] += log_share * log_share;
    }
  }
  std::vector<Gap> result;
  for (std::size_t p = 0; p < points.size(); ++p) {
    const double mean = sums[p] / references,
                 variance = std::max(0.0, squares[p] / references - mean * mean);
    result.push_back(
        {mean - curve.log_share(points[p]), std::sqrt(variance * (1 + 1.0 / references))});
  }
  return result;
}

/// The first of the highest scores that are defined; the first score if none is.
inline std::size_t highest(const std::vector<double>& scores) {
  return std::ranges::max_element(scores, {},
                                  [](double x) { return std::isnan(x) ? -infinity<double> : x; }) -
         scores.begin();
}

}  // namespace detail

/// Runs k-means for each k and picks one.
template <Real T>
KChoice<T> choose_k(MatrixView<T> X, std::vector<Index> ks, const ChooseKOptions& options = {},
                    const Context& context = Context{}) {
  using enum Criterion;
  require(!ks.empty(), "ks is empty");
  std::ranges::sort(ks);
  ks.erase(std::unique(ks.begin(), ks.end()), ks.end());
  detail::check_fit_input(X, options.sample_weight, ks.front(), context);
  require(options.criterion != Criterion::silhouette || options.sample_weight.empty(),
          "the silhouette criterion takes no sample_weight");
  require_memory(double(X.rows) * double(ks.size()) * sizeof(Index), "the labels for every k");

  // The curve also needs k = 1, and one k past the end to tell whether the last is a knee.
  std::vector<Index> tried = ks;
  if (ks.front() > 1) tried.insert(tried.begin(), ks.front() - 1);
  if (tried.front() > 1) tried.insert(tried.begin(), 1);
  tried.push_back(ks.back() + 1);
  KChoice<T> choice;
  detail::ErrorCurve curve;
  std::vector<std::size_t> points;
  Random random(options.seed);
  Assigner<T> assigner(X, options.sample_weight, context);
  const double rounding = detail::rounding_variance(X);
  double total_error = 0;
  detail::sweep(assigner, tried, options.tol, random, context, [&](const Fit<T>& fit) {
    if (std::ranges::binary_search(ks, fit.centers.rows)) {
      points.push_back(curve.ks.size());
      choice.ks.push_back(fit.centers.rows);
      choice.partitions.push_back(detail::to_partition(assigner, fit));
    }
    curve.ks.push_back(fit.centers.rows);
    curve.errors.push_back(fit.cells.error + rounding * fit.cells.total_weight());
    total_error = std::max(total_error, fit.cells.error);
  });
  if (points.empty())
    detail::require_distinct(ks.front(), detail::distinct_rows(X, options.sample_weight, context));

  // With fewer than two rows to a cluster, the error falls by chance.
  const Index rows = effective_rows(options.sample_weight, X.rows);
  for (const std::size_t point : points)
    choice.scores.push_back(2 * curve.ks[point] <= rows ? curve.sharpness(point) : 0);
  // Many rows on a few exact values are as sharp a knee as there is.
  if (curve.errors[points.back()] == 0 && 2 * choice.ks.back() <= rows)
    choice.scores.back() = infinity<double>;
  std::size_t best = detail::highest(choice.scores);
  choice.knee = choice.ks[best];
  if (options.criterion == automatic && choice.ks.front() == 1 && best > 0) {
    const detail::Gap gap =
        detail::gaps(assigner, curve, std::span(points).subspan(best, 1), random, context)[0];
    if (gap.value <= 2 * gap.error) best = 0;
  } else if (options.criterion == gap && curve.errors[0] > 0) {
    const std::vector<detail::Gap> gaps = detail::gaps(assigner, curve, points, random, context);
    std::ranges::transform(gaps, choice.scores.begin(), &detail::Gap::value);
    const detail::Gap top = gaps[detail::highest(choice.scores)];
    best = std::ranges::find_if(
               gaps, [&](const detail::Gap& g) { return g.value >= top.value - top.error; }) -
           gaps.begin();
  } else if (options.criterion == Criterion::silhouette ||
             options.criterion == Criterion::calinski_harabasz) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Partition<T>& partition = choice.partitions[i];
      const Index k = choice.ks[i];
      choice.scores[i] =
          k == 1 || k == X.rows ? std::numeric_limits<double>::quiet_NaN()
          : options.criterion == Criterion::silhouette
              ? covey::silhouette(X, partition.labels, {}, context)
              : detail::variance_ratio(total_error - partition.sse, partition.sse, double(rows), k);
    }
    best = detail::highest(choice.scores);
  }
  choice.best = choice.ks[best];
  return choice;
}

}  // namespace covey
