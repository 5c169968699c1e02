#pragma once

#include <cmath>

#include "covey/distance/condensed.hpp"
#include "covey/hierarchy/merges.hpp"
#include "covey/hierarchy/method.hpp"

namespace covey::detail {

/// The condensed matrix that the update rules work on: costs, which are squares for the geometric
/// methods and distances for the others.
template <class T>
struct ClusterMatrix {
  Buffer<T> costs;
  std::vector<double> weights;
  std::vector<Row> items;  // one of each cluster's
  LinkageMethod method;

  COVEY_NOINLINE ClusterMatrix(Buffer<T> distances, std::vector<double> item_weights,
                               LinkageMethod linkage, const Context& context)
      : costs(std::move(distances)),
        weights(std::move(item_weights)),
        items(all_rows(size())),
        method(linkage) {
    if (!is_geometric(method)) return;
    const bool weighted =
        method == LinkageMethod::ward && std::ranges::count(weights, 1.0) < size();
    context.parallel_for(size(), double(size()) / 4, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const std::span<T> values = row(i);
        for (T& value : values) value *= value;
        const double own = weights[i], *others = weights.data() + i + 1;
        for (Index j = 0; weighted && j < std::ssize(values); ++j)
          values[j] = T(values[j] * (2 * own * others[j] / (own + others[j])));
      }
    });
  }

  Index size() const { return std::ssize(weights); }

  /// From cluster i to the later ones.
  std::span<T> row(Index i) {
    return {costs.data() + row_start(size(), i), std::size_t(size() - i - 1)};
  }

  Merge merge_of(Row a, Row b, double cost) const {
    const double height = is_geometric(method) ? std::sqrt(std::max(cost, 0.0)) : cost;
    return {.a = items[a], .b = items[b], .height = height};
  }
};

}  // namespace covey::detail
