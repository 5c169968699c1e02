#pragma once

#include <cmath>

#include "covey/distance/condensed.hpp"

/// A finished tree, and questions to it. Nothing here recurses, so depth is no limit.
namespace covey {

/// SciPy's linkage matrix. Row i holds the two children, the height and the leaf count of node n +
/// i.
struct Dendrogram {
  Matrix<double> linkage;
  Index n_leaves() const { return linkage.rows + 1; }
};

/// A checked linkage matrix that someone else owns. Leaves are nodes 0 to n - 1.
class LinkageView {
 public:
  LinkageView(const Dendrogram& tree) : Z_(tree.linkage.view()) {}

  /// Refuses a matrix that is no tree.
  explicit LinkageView(MatrixView<double> Z) : Z_(Z) {
    detail::require(Z.cols == 4, "a linkage matrix has 4 columns, not ", Z.cols);
    detail::require(Z.rows < max_rows, "a linkage matrix has at most ", max_rows, " rows");
    std::vector<bool> used(2 * n());
    for (Index i = 0; i < Z.rows; ++i) {
      const double* row = Z.row(i);
      for (const double child : {row[0], row[1]}) {
        detail::require(child >= 0 && child < double(n() + i) && child == double(Index(child)),
                        "row ", i, " of the linkage matrix merges ", child,
                        ", which is no leaf or earlier node");
        detail::require(!used[Index(child)], "row ", i, " of the linkage matrix merges node ",
                        child, " a second time");
        used[Index(child)] = true;
      }
      detail::require(row[2] >= 0 && std::isfinite(row[2]), "row ", i,
                      " of the linkage matrix has height ", row[2]);
      const Index leaves = size(left(n() + i)) + size(right(n() + i));
      detail::require(row[3] == double(leaves), "row ", i, " of the linkage matrix counts ", row[3],
                      " leaves, but its children have ", leaves);
    }
  }

  MatrixView<double> matrix() const { return Z_; }
  Index n() const { return Z_.rows + 1; }
  Index root() const { return 2 * n() - 2; }
  Index left(Index node) const { return Index(Z_.row(node - n())[0]); }
  Index right(Index node) const { return Index(Z_.row(node - n())[1]); }
  double height(Index node) const { return Z_.row(node - n())[2]; }
  Index size(Index node) const { return node < n() ? 1 : Index(Z_.row(node - n())[3]); }

  void require_distances(Index count) const {
    detail::require(count == pair_count(n()), "D holds the distances of ",
                    detail::item_count(count), " items, and the tree has ", n(), " leaves");
  }

 private:
  MatrixView<double> Z_;
};

/// For every node, the position of its first leaf when the tree is drawn.
inline Buffer<Index> first_positions(LinkageView tree) {
  Buffer<Index> first(2 * tree.n() - 1, 0);
  for (Index node = tree.root(); node >= tree.n(); --node) {
    first[tree.left(node)] = first[node];
    first[tree.right(node)] = first[node] + tree.size(tree.left(node));
  }
  return first;
}

/// The leaves from left to right.
inline Buffer<Index> leaves(LinkageView tree) {
  const Buffer<Index> first = first_positions(tree);
  Buffer<Index> order(tree.n());
  for (Index leaf = 0; leaf < tree.n(); ++leaf) order[first[leaf]] = leaf;
  return order;
}

/// For each merge, the greatest height at or below it: its own, unless the tree has inversions.
inline Buffer<double> peak_heights(LinkageView tree) {
  Buffer<double> peaks(tree.n() - 1);
  const auto peak = [&](Index node) { return node < tree.n() ? 0 : peaks[node - tree.n()]; };
  for (Index node = tree.n(); node <= tree.root(); ++node)
    peaks[node - tree.n()] =
        std::max({tree.height(node), peak(tree.left(node)), peak(tree.right(node))});
  return peaks;
}

namespace detail {

/// Makes the merges whose peak is below `height`, and the first `ties` of those at it.
COVEY_NOINLINE inline Labels cut_below(LinkageView tree, const Buffer<double>& peaks, double height,
                                       Index ties) {
  const Index n = tree.n();
  std::vector<bool> made(n - 1);
  for (Index i = 0; i < n - 1; ++i) {
    const bool is_tied = peaks[i] == height;
    made[i] = peaks[i] < height || (is_tied && ties > 0);
    ties -= is_tied;
  }
  std::vector<Row> top = all_rows(2 * n - 1), label_of(2 * n - 1, -1);
  for (Index node = tree.root(); node >= n; --node)
    if (made[node - n]) {
      top[tree.left(node)] = top[node];
      top[tree.right(node)] = top[node];
    }
  Labels labels(n);
  for (Row leaf = 0, count = 0; leaf < n; ++leaf) {
    if (label_of[top[leaf]] < 0) {
      label_of[top[leaf]] = count;
      ++count;
    }
    labels[leaf] = label_of[top[leaf]];
  }
  return labels;
}

}  // namespace detail

/// Exactly k clusters, numbered in the order of their first rows.
inline Labels cut(LinkageView tree, Index k) {
  detail::require(k >= 1 && k <= tree.n(), "k must be from 1 to the number of leaves, ", tree.n(),
                  ", not ", k);
  const Buffer<double> peaks = peak_heights(tree);
  const Index merges = tree.n() - k;
  if (merges == 0) return detail::cut_below(tree, peaks, -1, 0);
  Buffer<double> ranked = peaks;
  if (!std::ranges::is_sorted(ranked))
    std::ranges::nth_element(ranked, ranked.begin() + merges - 1);
  const double last = ranked[merges - 1];
  return detail::cut_below(
      tree, peaks, last,
      merges - std::ranges::count_if(peaks, [=](double peak) { return peak < last; }));
}

/// The mean over the leaves of 1 - (the height at which it joins) / (the greatest height): the
/// divisive coefficient of a divisive tree, and the agglomerative one of any other. 0 if all
/// heights are.
inline double structure_coefficient(LinkageView tree) {
  double total = 0, highest = 0;
  for (Index node = tree.n(); node <= tree.root(); ++node) {
    total += tree.height(node) * ((tree.left(node) < tree.n()) + (tree.right(node) < tree.n()));
    highest = std::max(highest, tree.height(node));
  }
  return highest > 0 ? 1 - total / highest / double(tree.n()) : 0;
}

/// The clusters that the merges at or below `height` make.
inline Labels cut_at_height(LinkageView tree, double height) {
  detail::require(!std::isnan(height), "height is NaN");
  return detail::cut_below(tree, peak_heights(tree), height, tree.n());
}

}  // namespace covey
