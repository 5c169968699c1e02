#pragma once

#include "covey/partition/evidence/clouds.hpp"
#include "covey/partition/evidence/error_curve.hpp"
#include "covey/partition/evidence/groups.hpp"
#include "covey/partition/evidence/sample.hpp"
#include "covey/partition/kmeans.hpp"
#include "covey/stats/scores.hpp"
#include "covey/stats/silhouette.hpp"

namespace covey {

/// What picks the best k.
enum class Criterion {
  automatic,  // the groups that valleys separate; else the knee, or 1 for one cloud
  knee,
  silhouette,
  calinski_harabasz,
  gap
};

/// How `choose_k` fits and compares each k.
struct ChooseKOptions {
  Criterion criterion = Criterion::automatic;
  Weights sample_weight = {};
  std::uint64_t seed = 0;
  double tol = 1e-6;  // for each k; see KMeansOptions
};

/// The largest k that choose_k tries unless it is given its ks.
inline constexpr Index most_clusters_sought = 256;

/// The chosen k, with the evidence and the fit of every k that was tried.
template <class T>
struct KChoice {
  Index best = 1, knee = 1;
  bool clustered = false;      // whether the data has more structure than one cloud would
  Index groups = 1;            // that clear valleys separate; it can lie outside the ks
  std::vector<Index> ks;       // ascending, without those above the number of distinct rows
  std::vector<double> scores;  // the criterion for each k; NaN where it is undefined
  std::vector<Partition<T>> partitions;
};

namespace detail {

/// One run of choose_k.
template <class T>
class KSearch {
 public:
  KSearch(MatrixView<T> X, const ChooseKOptions& options, const Context& context)
      : X_(X),
        options_(options),
        context_(context),
        random_(options.seed),
        data_(X, options.sample_weight, context),
        rounding_(data_.view()),
        sample_(data_, rounding_, random_, context),
        assigner_(data_.view(), data_.weights(), context),
        curve_(data_.copies()),
        fit_(single_cell(assigner_, context)),
        total_error_(fit_.cells.error) {
    note_error();
  }

  /// Tries the ascending ks.
  KChoice<T> among(std::vector<Index> ks) {
    require_distinct(ks.front(), data_.distinct());
    std::erase_if(ks, [&](Index k) { return k > data_.distinct(); });
    const Index cells = std::max<Index>(16, 3 * ks.back());
    look_for_groups({.least = cells, .most = cells});
    if (ks.front() > 2) grow_to(ks.front() - 1, ks.back());  // the knee needs the fall to the first
    for (const Index k : ks) try_k(k, ks.back());
    return decide();
  }

  /// Goes well past the last k whose borders are likely valleys.
  KChoice<T> upward() {
    look_for_groups({.least = 128, .most = 2 * most_clusters_sought});
    const auto last = [&] {
      const Index most = std::max(choice_.groups, last_likely_);
      const Index past = most + std::max(std::min<Index>(most, 8), most / 8);
      return std::min({std::max<Index>(10, past), most_clusters_sought, data_.distinct()});
    };
    for (Index k = 1; k <= last(); k = next_k(k)) try_k(k, last());
    return decide();
  }

 private:
  /// A knee this sharp counts if its borders are likely valleys: the groups touch, or are small.
  static constexpr double sharp_knee = 1.5;
  /// Every k is one more try for chance, so more groups than find_groups saw need this evidence.
  static constexpr double clear_at_any_k = clear_valley + 2;

  void look_for_groups(CellRange cells) {
    groups_ = find_groups(sample_.view(), cells, random_, context_);
    choice_.groups = std::min(groups_.count(), data_.distinct());
  }

  /// Every k while they are few or near the number of groups, and longer steps on the way there.
  Index next_k(Index k) const {
    constexpr Index every_k_up_to = 20, close = 3;
    if (k < every_k_up_to || k >= choice_.groups + close) return k + 1 + k / 64;
    const Index goal = std::min(choice_.groups, most_clusters_sought) - close;
    return std::max(k + 1, std::min(k + k / 8, goal));
  }

  void note_error() {
    curve_.add(fit_.centers.rows,
               fit_.cells.error + rounding_.variance() * fit_.cells.total_weight());
  }

  Fit<T> settled(Matrix<T> centers) {
    const Index k = centers.rows;
    const KMeansPolicy policy = policy_of({.tol = options_.tol}, /*start_is_given=*/false);
    return settle(data_.view(), data_.weights(), assigner_, std::move(centers), k, policy,
                  context_);
  }

  /// Each k grows from the one before, by splits and a short refinement.
  void grow_to(Index k, Index last) {
    if (fit_.centers.rows >= k) return;
    const Context::Stage stage(context_, k - 1, last + 1);
    assigner_.assign(fit_.centers.view());
    fit_ = split_up_to(k, assigner_, std::move(fit_), context_);
    const Stop stop{.tol = options_.tol};
    fit_ =
        settled(refine(assigner_, std::move(fit_.centers), stop, brisk, random_, context_).centers);
    note_error();
  }

  double weakest_of(const Fit<T>& fit) const {
    return weakest_border(sample_.view(), fit.centers.view(), context_);
  }

  void try_k(Index k, Index last) {
    grow_to(k, last);
    if (fit_.centers.rows != k) return;  // the rows differ by less than their squares can show
    const Context::Stage stage(context_, k, last + 1);
    Fit<T> fit = fit_;
    Labels labels = assigner_.labels();
    double separation = weakest_of(fit);
    if (k == groups_.means.rows && options_.criterion == Criterion::automatic) {
      // The least error can lie in halving a large group, and not in setting a small one apart.
      if (!(separation >= clear_valley)) {
        if (Fit<T> other = settled(groups_.means); weakest_of(other) >= likely_valley) {
          fit = std::move(other);
          labels = assigner_.labels();
        }
      }
      separation = std::max(separation, groups_.evidence);
    }
    if (separation >= clear_at_any_k) choice_.groups = std::max(choice_.groups, k);
    if (separation >= likely_valley) last_likely_ = k;
    choice_.ks.push_back(k);
    choice_.partitions.push_back(to_partition(data_.unsorted(labels), std::move(fit)));
    separations_.push_back(separation);
  }

  template <class Score>
  std::vector<double> score_each(Score score) const {
    std::vector<double> scores;
    for (std::size_t i = 0; i < choice_.ks.size(); ++i)
      scores.push_back(score(choice_.ks[i], choice_.partitions[i]));
    return scores;
  }

  /// The k of the first of the highest scores that are defined. It is 1 only if that is the only k,
  /// or the data is one cloud.
  Index highest(const std::vector<double>& scores) const {
    const bool skips_one = choice_.clustered && choice_.ks.front() == 1 && scores.size() > 1;
    const auto top = std::ranges::max_element(
        scores.begin() + skips_one, scores.end(), {},
        [](double score) { return std::isnan(score) ? -infinity<double> : score; });
    return choice_.ks[top - scores.begin()];
  }

  Index by_valleys() {
    choice_.scores = separations_;
    if (!choice_.clustered) return choice_.ks.front();
    const Index knee_at = std::ranges::find(choice_.ks, choice_.knee) - choice_.ks.begin();
    const bool knee_counts = choice_.knee > choice_.groups &&
                             curve_.sharpness(choice_.knee) >= sharp_knee &&
                             separations_[knee_at] >= likely_valley;
    if (choice_.groups == 1 || knee_counts) return choice_.knee;
    return highest(
        score_each([&](Index k, auto&) { return -std::abs(double(k - choice_.groups)); }));
  }

  /// The least k within one standard error of the highest gap.
  Index by_gap() {
    choice_.scores.assign(choice_.ks.size(), 0);
    if (total_error_ == 0) return 1;
    const Index rows = std::min(data_.copies(), std::max(cloud_rows, 20 * choice_.ks.back()));
    const std::vector<Expected> expected =
        expected_shares(CloudShape::box, rows, variance_shares(sample_.view(), context_),
                        choice_.ks, random_, context_);
    for (std::size_t i = 0; i < expected.size(); ++i)
      choice_.scores[i] = expected[i].mean - curve_.log_share(choice_.ks[i]);
    const Index top = std::ranges::find(choice_.ks, highest(choice_.scores)) - choice_.ks.begin();
    std::vector<double> within_error;
    for (const double gap : choice_.scores)
      within_error.push_back(gap >= choice_.scores[top] - expected[top].deviation);
    return highest(within_error);
  }

  Index by_score() {
    choice_.scores = score_each([&](Index k, const Partition<T>& partition) {
      if (options_.criterion == Criterion::knee) return curve_.sharpness(k);
      if (k == 1 || k == X_.rows) return std::numeric_limits<double>::quiet_NaN();
      if (options_.criterion == Criterion::silhouette)
        return covey::silhouette(X_, partition.labels, {}, context_);
      return variance_ratio(total_error_ - partition.sse, partition.sse, double(data_.copies()), k);
    });
    return highest(choice_.scores);
  }

  KChoice<T> decide() {
    require(!choice_.ks.empty(), "X has too few rows that can be told apart for these ks");
    const Index last = choice_.ks.back();
    if (last < data_.distinct()) grow_to(last + 1, last);  // to tell whether the last k is a knee
    choice_.clustered = choice_.groups > 1 || !is_one_cloud(sample_.view(), random_, context_);
    choice_.knee = highest(score_each([&](Index k, auto&) { return curve_.sharpness(k); }));
    choice_.best = options_.criterion == Criterion::automatic ? by_valleys()
                   : options_.criterion == Criterion::gap     ? by_gap()
                                                              : by_score();
    return std::move(choice_);
  }

  const MatrixView<T> X_;
  const ChooseKOptions options_;
  const Context& context_;
  Random random_;
  const SortedRows<T> data_;
  const Rounding rounding_;
  const Sample<T> sample_;
  Assigner<T> assigner_;
  ErrorCurve curve_;
  Fit<T> fit_;  // of the last k
  const double total_error_;
  SeparateGroups<T> groups_;
  std::vector<double> separations_;
  Index last_likely_ = 1;
  KChoice<T> choice_;
};

inline KChoice<float> narrowed(KChoice<double> wide) {
  KChoice<float> choice{.best = wide.best,
                        .knee = wide.knee,
                        .clustered = wide.clustered,
                        .groups = wide.groups,
                        .ks = std::move(wide.ks),
                        .scores = std::move(wide.scores),
                        .partitions = {}};
  for (Partition<double>& partition : wide.partitions)
    choice.partitions.push_back(narrowed(std::move(partition)));
  return choice;
}

/// `ks` is ascending, or empty to search upward.
template <class T>
KChoice<T> search_for_k(MatrixView<T> X, const std::vector<Index>& ks,
                        const ChooseKOptions& options, const Context& context) {
  if constexpr (std::same_as<T, float>)
    if (needs_float64(X)) return narrowed(search_for_k(widened(X).view(), ks, options, context));
  check_fit_input(X, options.sample_weight, ks.empty() ? 1 : ks.front(), context);
  require(options.criterion != Criterion::silhouette || options.sample_weight.empty(),
          "the silhouette criterion takes no sample_weight");
  const double partitions = double(std::max<Index>(10, std::ssize(ks)));
  require_memory(double(X.rows) * partitions * sizeof(Index), "the labels for every k");
  KSearch<T> search(X, options, context);
  return ks.empty() ? search.upward() : search.among(ks);
}

}  // namespace detail

/// Runs k-means for each k and picks one. The choice does not depend on the order of the rows, nor
/// on a common unit or offset.
template <Real T>
KChoice<T> choose_k(MatrixView<T> X, std::vector<Index> ks, const ChooseKOptions& options = {},
                    const Context& context = Context{}) {
  detail::require(!ks.empty(), "ks is empty");
  std::ranges::sort(ks);
  ks.erase(std::unique(ks.begin(), ks.end()), ks.end());
  return detail::search_for_k(X, ks, options, context);
}

/// The same, from k = 1 until well past the best, and at most to most_clusters_sought.
template <Real T>
KChoice<T> choose_k(MatrixView<T> X, const ChooseKOptions& options = {},
                    const Context& context = Context{}) {
  return detail::search_for_k(X, {}, options, context);
}

}  // namespace covey
