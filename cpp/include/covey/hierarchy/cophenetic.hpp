#pragma once

#include "covey/hierarchy/dendrogram.hpp"

namespace covey {
namespace detail {

/// Calls visit(i, heights) in parallel, with the heights at which leaf i joins leaves i + 1 to n
/// - 1.
template <class Visit>
void for_each_cophenetic_row(LinkageView tree, const Context& context, Visit visit) {
  const Index n = tree.n();
  const Buffer<Index> first = first_positions(tree);
  context.parallel_for(n - 1, double(n), [&](Index begin, Index end) {
    Buffer<double> by_position(n), row(n);
    for (Index i = begin; i < end; ++i) {
      for (Index node = tree.root(); node >= n;) {
        Index own = tree.left(node), other = tree.right(node);
        if (first[i] >= first[other]) std::swap(own, other);
        std::fill_n(&by_position[first[other]], tree.size(other), tree.height(node));
        node = own;
      }
      for (Index j = i + 1; j < n; ++j) row[j - i - 1] = by_position[first[j]];
      visit(i, std::span<const double>(row).first(n - i - 1));
    }
    context.report(end, n);
  });
}

}  // namespace detail

/// The height at which each pair of leaves joins, in condensed form.
inline Buffer<double> cophenetic(LinkageView tree, const Context& context = Context{}) {
  detail::require_memory(double(pair_count(tree.n())) * sizeof(double), "the cophenetic matrix");
  Buffer<double> out(pair_count(tree.n()));
  detail::for_each_cophenetic_row(tree, context, [&](Index i, std::span<const double> row) {
    std::ranges::copy(row, &out[row_start(tree.n(), i)]);
  });
  return out;
}

/// Pearson's correlation of the cophenetic distances with the condensed distances. Refuses
/// distances or heights that are all equal.
template <Condensed Values>
double cophenetic_correlation(LinkageView tree, const Values& condensed,
                              const Context& context = Context{}) {
  const auto D = detail::span_of(condensed);
  const Index n = tree.n();
  const double largest = detail::check_condensed(D, context).high;
  tree.require_distances(std::ssize(D));
  double lowest = detail::infinity<double>, highest = 0, mean_height = 0;
  for (Index node = n; node <= tree.root(); ++node) {
    lowest = std::min(lowest, tree.height(node));
    highest = std::max(highest, tree.height(node));
    mean_height +=
        tree.height(node) *
        (double(tree.size(tree.left(node)) * tree.size(tree.right(node))) / double(D.size()));
  }
  struct Moments {
    double x = 0, xx = 0, xy = 0, yy = 0;

    void add(const Moments& other) {
      x += other.x;
      xx += other.xx;
      xy += other.xy;
      yy += other.yy;
    }
  };
  std::vector<Moments> rows(n);
  // Scaled, and measured from near their means, so that the sums neither overflow nor cancel.
  const double x_scale = 1 / largest, y_scale = 1 / highest;
  if (lowest < highest)
    detail::for_each_cophenetic_row(tree, context, [&](Index i, std::span<const double> heights) {
      const auto* distances = &D[row_start(n, i)];
      Moments sums;
      for (std::size_t j = 0; j < heights.size(); ++j) {
        const double x = (double(distances[j]) - D[0]) * x_scale,
                     y = (heights[j] - mean_height) * y_scale;
        sums.add({.x = x, .xx = x * x, .xy = x * y, .yy = y * y});
      }
      rows[i] = sums;
    });
  Moments all;
  for (const Moments& row : rows) all.add(row);
  detail::require(
      all.xx > 0 && all.yy > 0,
      "the cophenetic correlation is undefined: all distances, or all heights, are equal");
  return all.xy / std::sqrt((all.xx - all.x * all.x / double(D.size())) * all.yy);
}

}  // namespace covey
