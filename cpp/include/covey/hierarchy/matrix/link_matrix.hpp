#pragma once

#include "covey/hierarchy/matrix/greedy.hpp"
#include "covey/hierarchy/matrix/rounds.hpp"
#include "covey/hierarchy/matrix/update_rules.hpp"
#include "covey/hierarchy/plan.hpp"

namespace covey::detail {

/// Sorts merges that came children first. Rounding must not put one below its children.
inline void sort_after_children(Merges& merges, const Context& context) {
  std::vector<double> heights(merges.size() + 1);
  for (Merge& merge : merges) {
    merge.height = std::max({merge.height, heights[merge.a], heights[merge.b]});
    heights[merge.a] = merge.height;
  }
  sort_by_height(merges, context);
}

/// All merges of the items of a condensed matrix, in order.
template <class T>
COVEY_NOINLINE Merges link_matrix(Buffer<T> distances, std::vector<double> weights,
                                  LinkageMethod method, Engine engine, const Context& context) {
  ClusterMatrix<T> matrix(std::move(distances), std::move(weights), method, context);
  Merges merges;
  merges.reserve(matrix.size());
  const bool in_rounds = engine == Engine::matrix_rounds;
  COVEY_ASSERT(!in_rounds || is_reducible(method));
  with_update_rule(method, [&](auto make_rule) {
    if (in_rounds) MatrixRounds(matrix, make_rule, context).run(merges);
    MatrixGreedy(matrix, context).run(make_rule, merges);
  });
  if (in_rounds) sort_after_children(merges, context);
  return merges;
}

}  // namespace covey::detail
