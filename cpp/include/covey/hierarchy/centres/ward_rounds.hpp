#pragma once

#include "covey/distance/pairwise.hpp"
#include "covey/hierarchy/centres/greedy.hpp"

namespace covey::detail {

COVEY_NOINLINE inline void finish_on_means(Centres& centres, const Thresholds& limits,
                                           const Context& context) {
  const std::vector<Row> slots = centres.tree().filled_slots();
  Matrix<double> means(centres.size(), centres.tree().dims());
  for (Index i = 0; i < means.rows; ++i) centres.tree().read(slots[i], means.row(i));
  finish_on_matrix(centres, pdist(means.view(), {}, context), LinkageMethod::ward, limits, context);
}

/// Ward's method is reducible: a merge brings no cluster nearer to a third. So all mutual nearest
/// pairs can merge in one round, and a round's searches run together. Once rounds yield too
/// little, another algorithm finishes.
inline void merge_in_rounds(Centres& centres, const Thresholds& limits, const Context& context) {
  /// Rounds must merge one pair for this many clusters that they look at.
  constexpr double clusters_per_merge = 1000;
  /// A round searches from this many clusters per recent merge: those whose old costs are lowest.
  constexpr double searches_per_merge = 6;

  std::vector<Row> stale;
  for (double yield = double(centres.size()); centres.size() > 1;) {
    centres.tidy();
    const std::vector<Row> slots = centres.tree().filled_slots();
    stale.clear();
    for (const Row slot : slots)
      if (centres.is_stale(slot)) stale.push_back(slot);
    if (yield * clusters_per_merge < double(centres.size())) return merge_greedily(centres);
    if (const auto most = Index(yield * searches_per_merge) + 32; std::ssize(stale) > most) {
      if (centres.tree().dims() >= limits.handover_columns &&
          centres.size() <= limits.handover_clusters)
        return finish_on_means(centres, limits, context);
      std::ranges::nth_element(stale, stale.begin() + most, {},
                               [&](Row slot) { return centres[slot].cost; });
      stale.resize(most);
      sort_rows(stale);
    }
    centres.search(stale, Eligible::other_tags);

    const Index before = centres.size();
    for (const Row slot : slots) {
      if (centres.tree().row(slot) < 0 || centres.is_stale(slot)) continue;
      // Comparing costs, not names, also pairs up tied clusters that point past each other.
      if (centres[slot].cost <= centres[centres[slot].nearest].cost)
        centres.merge_with_nearest(slot);
    }
    const double merged = double(before - centres.size());
    yield = before == centres.total() ? merged : (yield + merged) / 2;
  }
}

/// The merges come unsorted.
COVEY_NOINLINE inline Merges ward_by_rounds(MatrixView<double> points, Weights weights,
                                            const Thresholds& limits, const Context& context) {
  Centres centres(points, weights, LinkageMethod::ward, context);
  merge_in_rounds(centres, limits, context);
  return std::move(centres.merges);
}

}  // namespace covey::detail
