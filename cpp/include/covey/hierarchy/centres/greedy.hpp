#pragma once

#include <queue>

#include "covey/hierarchy/centres/centres.hpp"
#include "covey/hierarchy/matrix/link_matrix.hpp"

namespace covey::detail {

/// The clusters in the order of their costs, the youngest last among equals.
class CostQueue {
 public:
  struct Entry {
    double cost, tag;
    Row slot;
    bool operator<(const Entry& other) const {
      return cost != other.cost ? cost > other.cost : tag > other.tag;
    }
  };

  COVEY_NOINLINE void refill(const Centres& centres) {
    std::vector<Entry> entries;
    for (const Row slot : centres.tree().filled_slots()) entries.push_back(entry_of(centres, slot));
    queue_ = std::priority_queue<Entry>({}, std::move(entries));
  }

  COVEY_NOINLINE void push(const Centres& centres, Row slot) {
    queue_.push(entry_of(centres, slot));
  }

  /// The slot of the cheapest cluster. Entries of clusters that have merged since are dropped.
  COVEY_NOINLINE Row pop(const Centres& centres) {
    for (;;) {
      const Entry top = queue_.top();
      queue_.pop();
      if (centres.tree().tags[top.slot] == top.tag) return top.slot;
    }
  }

 private:
  static Entry entry_of(const Centres& centres, Row slot) {
    return {.cost = centres[slot].cost, .tag = centres.tree().tags[slot], .slot = slot};
  }

  std::priority_queue<Entry> queue_;
};

/// Merges the cheapest pair again and again, which is right for any method, reducible or not.
/// Each cluster tracks its nearest older cluster. Older ones only ever disappear, so a stale cost
/// stays a lower bound, and a growing cluster never becomes everyone's neighbour.
///
/// search(slot) renews a cluster's neighbour. merged(a, b) hears of each merge, with the clusters
/// as they were, and returns whether to go on.
template <class Search, class Merged>
void merge_greedily(Centres& centres, Search search, Merged merged) {
  centres.search(centres.tree().filled_slots(), Eligible::lower_tags);
  CostQueue queue;
  queue.refill(centres);
  while (centres.size() > 1) {
    Row slot = queue.pop(centres);
    if (!centres.is_stale(slot)) {
      const Centres::Cluster a = centres[slot], b = centres[a.nearest];
      slot = centres.merge_with_nearest(slot);
      if (!merged(a, b)) return;
    }
    search(slot);
    queue.push(centres, slot);
    if (centres.tidy()) queue.refill(centres);
  }
}

COVEY_NOINLINE inline void merge_greedily(Centres& centres) {
  merge_greedily(
      centres, [&](Row slot) { centres.search_older(slot, {}); },
      [](auto&, auto&) { return true; });
}

/// The merges of centroid or median linkage, in order.
inline Merges link_greedily(MatrixView<double> points, Weights weights, LinkageMethod method,
                            const Context& context) {
  Centres centres(points, weights, method, context);
  merge_greedily(centres);
  return std::move(centres.merges);
}

/// Makes the remaining merges from the condensed distances among the filled slots.
COVEY_NOINLINE inline void finish_on_matrix(Centres& centres, Buffer<double> distances,
                                            LinkageMethod method, const Thresholds& limits,
                                            const Context& context) {
  const std::vector<Row> slots = centres.tree().filled_slots();
  std::vector<double> weights;
  for (const Row slot : slots) weights.push_back(centres[slot].weight);
  const Engine engine = matrix_engine(method, centres.size(), limits);
  for (const Merge& merge :
       link_matrix(std::move(distances), std::move(weights), method, engine, context))
    centres.merges.push_back({.a = centres[slots[merge.a]].item,
                              .b = centres[slots[merge.b]].item,
                              .height = merge.height});
}

}  // namespace covey::detail
