#pragma once

#include "covey/hierarchy/dendrogram.hpp"
#include "covey/kernels/kernels.hpp"

namespace covey {
namespace detail {

/// Bar-Joseph, Gifford and Jaakkola's dynamic programme (2001), as min-plus products. Leaves are
/// known by their position in the given tree, so that every subtree is a range.
template <class T>
class LeafOrderer {
 public:
  LeafOrderer(LinkageView tree, std::span<const T> D, const Context& context)
      : tree_(tree),
        D_(D),
        context_(context),
        first_(first_positions(tree)),
        leaf_at_(leaves(tree)),
        length_(Matrix<double>::uninitialized(tree.n(), tree.n())) {
    context.parallel_for(tree.n(), double(tree.n()), [&](Index begin, Index end) {
      std::fill(length_.row(begin), length_.row(end), 0.0);
    });
  }

  Dendrogram run() {
    for (Index node = tree_.n(); node <= tree_.root(); ++node) {
      context_.report(node - tree_.n(), tree_.n());
      solve(node);
    }
    Dendrogram ordered{Matrix<double>(tree_.matrix())};
    if (tree_.n() < 3) return ordered;
    const auto [start, end] =
        best_pair(range(tree_.left(tree_.root())), range(tree_.right(tree_.root())),
                  [&](Index u, Index w) { return length_.row(u)[w]; });
    for (std::vector<Path> paths{{.node = tree_.root(), .from = start, .to = end}};
         !paths.empty();) {
      const auto [node, from, to] = paths.back();
      paths.pop_back();
      if (node < tree_.n()) continue;
      Index a = tree_.left(node), b = tree_.right(node);
      if (from >= first_[b]) std::swap(a, b);
      double* row = ordered.linkage.row(node - tree_.n());
      row[0] = double(a);
      row[1] = double(b);
      const auto [leave, enter] = best_pair(
          far_ends(a, from), far_ends(b, to), [&, from = from, to = to](Index m, Index k) {
            return length_.row(from)[m] + distance(m, k) + length_.row(to)[k];
          });
      paths.push_back({.node = a, .from = from, .to = leave});
      paths.push_back({.node = b, .from = enter, .to = to});
    }
    return ordered;
  }

 private:
  /// Through all the leaves of a node, between two positions.
  struct Path {
    Index node, from, to;
  };

  struct Range {
    Index begin, size;
  };

  Range range(Index node) const { return {first_[node], tree_.size(node)}; }
  double distance(Index u, Index w) const {
    return D_[pair_index(tree_.n(), leaf_at_[u], leaf_at_[w])];
  }

  /// Where a path through `node` can end if it starts at position u.
  Range far_ends(Index node, Index u) const {
    if (node < tree_.n()) return range(node);
    return range(u < first_[tree_.right(node)] ? tree_.right(node) : tree_.left(node));
  }

  template <class Length>
  static std::pair<Index, Index> best_pair(Range a, Range b, Length length) {
    std::pair best{a.begin, b.begin};
    double shortest = infinity<double>;
    for (Index u = a.begin; u < a.begin + a.size; ++u)
      for (Index w = b.begin; w < b.begin + b.size; ++w)
        if (const double candidate = length(u, w); candidate < shortest) {
          shortest = candidate;
          best = {u, w};
        }
    return best;
  }

  void solve(Index node) {
    Index smaller = tree_.left(node), larger = tree_.right(node);
    if (tree_.size(smaller) > tree_.size(larger)) std::swap(smaller, larger);
    const Range a = range(smaller), b = range(larger);
    auto between = Matrix<double>::uninitialized(a.size, b.size);
    for (Index m = 0; m < a.size; ++m)
      for (Index k = 0; k < b.size; ++k) between.row(m)[k] = distance(a.begin + m, b.begin + k);
    const auto min_plus = kernels<ProductKernels<double>>().min_plus;
    context_.parallel_for(
        a.size, double(b.size * (a.size + b.size)) / 20 + 5, [&](Index begin, Index end) {
          Buffer<double> to_entry(b.size);
          for (Index u = a.begin + begin; u < a.begin + end; ++u) {
            const Range exits = far_ends(smaller, u);
            min_plus(length_.row(u) + exits.begin, exits.size, between.row(exits.begin - a.begin),
                     b.size, b.size, to_entry.data());
            for (Index w = b.begin; w < b.begin + b.size;) {
              const Range entries = far_ends(larger, w), ends = far_ends(larger, entries.begin);
              min_plus(&to_entry[entries.begin - b.begin], entries.size,
                       length_.row(entries.begin) + w, tree_.n(), ends.size, length_.row(u) + w);
              w += ends.size;
            }
            for (Index w = b.begin; w < b.begin + b.size; ++w)
              length_.row(w)[u] = length_.row(u)[w];
          }
        });
  }

  LinkageView tree_;
  std::span<const T> D_;
  const Context& context_;
  Buffer<Index> first_, leaf_at_;
  // Of the shortest path from u to w through all the leaves of their common ancestor.
  Matrix<double> length_;
};

}  // namespace detail

/// The same tree with children swapped so that the distances between neighbouring leaves have the
/// least possible sum. It takes O(n^3) time at worst and O(n^2) memory.
template <Condensed Values>
Dendrogram optimal_order(LinkageView tree, const Values& condensed,
                         const Context& context = Context{}) {
  const auto D = detail::span_of(condensed);
  const double n = double(tree.n());
  detail::check_overflow<double>(detail::check_condensed(D, context).high, n, false, "D");
  tree.require_distances(std::ssize(D));
  detail::require_memory(1.25 * n * n * sizeof(double), "the optimal leaf order");
  return detail::LeafOrderer(tree, D, context).run();
}

}  // namespace covey
