#pragma once

#include <queue>

#include "covey/hierarchy/centres.hpp"
#include "covey/hierarchy/matrix_linkage.hpp"

namespace covey::detail {

/// Merges the cheapest pair again and again, which is right for any method, reducible or not.
/// Each cluster tracks its nearest older cluster. Older ones only ever disappear, so a stale cost
/// stays a lower bound, and a growing cluster never becomes everyone's neighbour.
///
/// search(slot) renews a cluster's neighbour. merged(a, b) hears of each merge, with the clusters
/// as they were, and returns whether to go on.
template <class Search, class Merged>
void merge_greedily(Centres& centres, Search search, Merged merged) {
  struct Entry {
    double cost, tag;
    Row slot;
    bool operator<(const Entry& other) const {
      return cost != other.cost ? cost > other.cost : tag > other.tag;
    }
  };
  const auto entry_of = [&](Row slot) {
    return Entry{centres[slot].cost, centres.tree().tags[slot], slot};
  };
  const auto all_entries = [&] {
    std::vector<Entry> entries;
    for (const Row slot : centres.tree().filled_slots()) entries.push_back(entry_of(slot));
    return std::priority_queue<Entry>({}, std::move(entries));
  };

  centres.search(centres.tree().filled_slots(), Eligible::lower_tags);
  auto queue = all_entries();
  while (centres.size() > 1) {
    const Entry top = queue.top();
    queue.pop();
    Row slot = top.slot;
    if (centres.tree().tags[slot] != top.tag) continue;
    if (!centres.is_stale(slot)) {
      const Centres::Cluster a = centres[slot], b = centres[a.nearest];
      slot = centres.merge_with_nearest(slot);
      if (!merged(a, b)) return;
    }
    search(slot);
    queue.push(entry_of(slot));
    if (centres.tidy()) queue = all_entries();
  }
}

inline void merge_greedily(Centres& centres) {
  merge_greedily(
      centres, [&](Row slot) { centres.search_older(slot, {}); },
      [](auto&, auto&) { return true; });
}

/// Makes the remaining merges from the condensed distances among the filled slots.
inline void finish_on_matrix(Centres& centres, Buffer<double> distances, LinkageMethod method,
                             const Context& context) {
  const std::vector<Row> slots = centres.tree().filled_slots();
  std::vector<double> weights;
  for (const Row slot : slots) weights.push_back(centres[slot].weight);
  for (const Merge& merge : link_matrix(std::move(distances), std::move(weights), method, context))
    centres.merges.push_back(
        {centres[slots[merge.a]].item, centres[slots[merge.b]].item, merge.height});
}

}  // namespace covey::detail
