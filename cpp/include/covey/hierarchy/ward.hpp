#pragma once

#include "covey/hierarchy/greedy.hpp"

namespace covey::detail {

/// Ward's method is reducible: a merge brings no cluster nearer to a third. So all mutual nearest
/// pairs can merge in one round, and a round's searches run together. Once rounds yield too
/// little, the greedy algorithm finishes. The merges come unsorted.
inline void merge_in_rounds(Centres& centres) {
  /// A round must merge one pair for this many clusters scanned, and for this many searches.
  constexpr Index scans_per_merge = 1000, searches_per_merge = 40;

  std::vector<Row> stale;
  for (Index merged = centres.size(); centres.size() > 1;) {
    centres.tidy();
    const std::vector<Row> slots = centres.tree().filled_slots();
    stale.clear();
    for (const Row slot : slots)
      if (centres.is_stale(slot)) stale.push_back(slot);
    if (merged * scans_per_merge < centres.size() ||
        merged * searches_per_merge < std::ssize(stale))
      return merge_greedily(centres);
    centres.search(stale, Eligible::other_tags);

    merged = 0;
    for (const Row slot : slots) {
      if (centres.tree().row(slot) < 0 || centres.is_stale(slot)) continue;
      // Comparing costs, not names, also pairs up tied clusters that point past each other.
      if (centres[slot].cost > centres[centres[slot].nearest].cost) continue;
      centres.merge_with_nearest(slot);
      ++merged;
    }
  }
}

}  // namespace covey::detail
