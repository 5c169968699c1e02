#pragma once

#include "covey/hierarchy/matrix_greedy.hpp"
#include "covey/hierarchy/matrix_rounds.hpp"

namespace covey::detail {

/// Sorts merges that came children first. Rounding must not put one below its children.
inline void sort_after_children(Merges& merges, const Context& context) {
  std::vector<double> heights(merges.size() + 1);
  for (Merge& merge : merges)
    heights[merge.a] = merge.height = std::max({merge.height, heights[merge.a], heights[merge.b]});
  sort_by_height(merges, context);
}

/// All merges of the items of a condensed matrix, in order.
template <class T>
Merges link_matrix(Buffer<T> distances, std::vector<double> weights, LinkageMethod method,
                   const Context& context) {
  /// Up to this many items the matrix is in the cache, and single merges are as quick as rounds.
  constexpr Index few_items = 1200;
  ClusterMatrix<T> matrix(std::move(distances), std::move(weights), method, context);
  Merges merges;
  merges.reserve(matrix.size());
  const bool in_rounds = is_reducible(method) && matrix.size() > few_items;
  with_update_rule(method, [&](auto make_rule) {
    if (in_rounds) MatrixRounds(matrix, make_rule, context).run(merges);
    MatrixGreedy(matrix, context).run(make_rule, merges);
  });
  if (in_rounds) sort_after_children(merges, context);
  return merges;
}

}  // namespace covey::detail
