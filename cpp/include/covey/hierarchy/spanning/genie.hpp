#pragma once

#include <cmath>
#include <map>

#include "covey/hierarchy/merges.hpp"

/// Genie (Gagolewski, Bartoszuk and Cena, 2016): single linkage, except that while the Gini index
/// of the cluster sizes is above a threshold, the next merge must involve a smallest cluster.
namespace covey::detail {

/// The Gini index of a changing multiset of sizes. Changes collect in a short list and are then
/// folded into a sorted one with running sums, so that one costs O(sqrt n) even for real weights.
class GiniIndex {
 public:
  double value() const { return spread_ / ((count_ - 1) * total_); }

  /// Adds a size (sign 1) or takes one away (sign -1).
  COVEY_NOINLINE void change(double size, double sign) {
    const auto above =
        std::ranges::upper_bound(settled_, size, {}, &Entry::size) - settled_.begin();
    const Entry below = running_[above], all = running_.back();
    double gaps = size * (2 * below.count - all.count) + all.size - 2 * below.size;
    Entry* same = nullptr;
    for (Entry& entry : recent_) {
      gaps += entry.count * std::abs(entry.size - size);
      if (entry.size == size) same = &entry;
    }
    spread_ += sign * gaps;
    count_ += sign;
    total_ += sign * size;
    if (same)
      same->count += sign;
    else
      recent_.push_back({.size = size, .count = sign});
    if (recent_.size() * recent_.size() > 64 + 4 * settled_.size()) settle();
  }

 private:
  struct Entry {
    double size, count;
  };

  COVEY_NOINLINE void settle() {
    std::ranges::sort(recent_, {}, &Entry::size);
    std::vector<Entry> all(settled_.size() + recent_.size());
    std::ranges::merge(settled_, recent_, all.begin(), {}, &Entry::size, &Entry::size);
    settled_.clear();
    recent_.clear();
    running_.resize(1);
    for (const Entry& entry : all) {
      if (settled_.empty() || settled_.back().size != entry.size)
        settled_.push_back(entry);
      else
        settled_.back().count += entry.count;
    }
    std::erase_if(settled_, [](const Entry& entry) { return entry.count == 0; });
    for (const Entry& entry : settled_)
      running_.push_back({.size = running_.back().size + entry.size * entry.count,
                          .count = running_.back().count + entry.count});
  }

  std::vector<Entry> settled_, recent_, running_{{0, 0}};
  double spread_ = 0, count_ = 0, total_ = 0;
};

/// Skew heaps of edge ends, lowest first. End 2e and end 2e + 1 belong to edge e.
class EndHeaps {
 public:
  explicit EndHeaps(Index ends) : children_(ends, {-1, -1}) {}

  COVEY_NOINLINE Row meld(Row a, Row b) {
    Row root = -1, *link = &root;
    while (a >= 0 && b >= 0) {
      if (b < a) std::swap(a, b);
      *link = a;
      link = &children_[a].first;
      std::swap(children_[a].first, children_[a].second);
      a = children_[a].first;
    }
    *link = std::max(a, b);
    return root;
  }

  Row pop(Row root) { return meld(children_[root].first, children_[root].second); }

 private:
  Buffer<std::pair<Row, Row>> children_;
};

/// Reorders the sorted edges of a spanning tree into Genie's merges. A merge that was taken early
/// is lowered to the height of the lowest later one, so that the heights still rise.
COVEY_NOINLINE inline Merges genie_order(const Merges& edges, std::vector<double> sizes,
                                         double threshold, const Context& context) {
  const Index n = std::ssize(sizes);
  EndHeaps heaps(2 * n);
  std::vector<Row> ends(n, -1);  // each cluster's heap of unused edges
  for (Row e = Row(n - 2); e >= 0; --e) {
    ends[edges[e].a] = heaps.meld(ends[edges[e].a], 2 * e);
    ends[edges[e].b] = heaps.meld(ends[edges[e].b], 2 * e + 1);
  }
  GiniIndex gini;
  // Clusters by size, each with its lowest end. A union is larger than the smallest cluster, so a
  // size gains no members once it is the smallest, and is sorted just once.
  std::map<double, std::vector<std::pair<Row, Row>>> waiting;
  std::vector<std::pair<Row, Row>> smallest;
  double smallest_size = 0;
  for (Row i = 0; i < n; ++i) {
    gini.change(sizes[i], 1);
    waiting[sizes[i]].emplace_back(ends[i], i);
    if (i % 1024 == 0) context.poll();
  }
  const auto is_gone = [&](std::pair<Row, Row> entry) {
    return ends[entry.second] != entry.first || sizes[entry.second] != smallest_size;
  };
  const auto lowest_end_of_smallest = [&] {
    while (!smallest.empty() && is_gone(smallest.back())) smallest.pop_back();
    while (smallest.empty()) {
      auto next = waiting.extract(waiting.begin());
      smallest_size = next.key();
      smallest = std::move(next.mapped());
      std::erase_if(smallest, is_gone);
      std::ranges::sort(smallest, std::greater{});
    }
    return smallest.back().first;
  };

  DisjointSets sets(n);
  std::vector<bool> used(n);
  Merges merges;
  for (Row lowest = 0; std::ssize(merges) < n - 1;) {
    while (used[lowest]) ++lowest;
    const Row e = gini.value() > threshold ? lowest_end_of_smallest() / 2 : lowest;
    used[e] = true;
    merges.push_back(edges[e]);
    const Row a = sets.find(edges[e].a), b = sets.find(edges[e].b), root = sets.join(a, b);
    gini.change(sizes[a], -1);
    gini.change(sizes[b], -1);
    sizes[root] = sizes[a] + sizes[b];
    gini.change(sizes[root], 1);
    Row top = heaps.meld(ends[a], ends[b]);
    ends[a] = -1;
    ends[b] = -1;
    while (top >= 0 && used[top / 2]) top = heaps.pop(top);
    ends[root] = top;
    waiting[sizes[root]].emplace_back(top, root);
    if (merges.size() % 1024 == 0) context.poll();
  }
  for (Index i = n - 3; i >= 0; --i)
    merges[i].height = std::min(merges[i].height, merges[i + 1].height);
  return merges;
}

}  // namespace covey::detail
