#pragma once

#include "covey/core/duplicates.hpp"
#include "covey/distance/distances.hpp"
#include "covey/hierarchy/merges.hpp"

namespace covey::detail {

/// What the engines cluster: the rows, with identical ones merged into one weighted item.
struct Items {
  std::vector<Row> rows;  // each item's first
  std::vector<double> weights;
  Merges duplicates;  // the merges, at height 0, that made the items

  Index size() const { return std::ssize(rows); }
};

template <class T>
COVEY_NOINLINE Items distinct_items(const Distances<T>& distances, Weights weights,
                                    const Context& context) {
  Items items;
  items.rows.reserve(distances.size());
  items.weights.reserve(distances.size());
  // A row's entry is its first occurrence. A first occurrence's entry then becomes its item.
  Buffer<Row> entries;
  if (distances.observations())
    entries = first_occurrences(distances.observations()->view(), context);
  for (Row i = 0; i < distances.size(); ++i) {
    const Row first = entries.empty() ? i : entries[i];
    if (first < i) {
      items.duplicates.push_back({.a = first, .b = i, .height = 0});
      items.weights[entries[first]] += weight_of(weights, i);
      continue;
    }
    if (!entries.empty()) entries[i] = Row(items.size());
    items.rows.push_back(i);
    items.weights.push_back(weight_of(weights, i));
  }
  return items;
}

/// The items as float64 points near the origin, so that their means keep every digit.
template <class T>
COVEY_NOINLINE Matrix<double> item_points(MatrixView<T> X, const Items& items,
                                          const Context& context) {
  require_memory(double(items.size()) * double(3 * X.cols + 20) * sizeof(double),
                 "the search tree of this linkage");
  const std::vector<double> origin = exact_origin(X);
  auto points = Matrix<double>::uninitialized(items.size(), X.cols);
  context.parallel_for(items.size(), double(X.cols), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      for (Index j = 0; j < X.cols; ++j) points.row(i)[j] = X.row(items.rows[i])[j] - origin[j];
  });
  return points;
}

/// The merges of the items as merges of all rows.
COVEY_NOINLINE inline Merges with_duplicates(Merges merges, const Items& items) {
  if (items.duplicates.empty()) return merges;
  Merges all = items.duplicates;
  for (const Merge& merge : merges)
    all.push_back({.a = items.rows[merge.a], .b = items.rows[merge.b], .height = merge.height});
  return all;
}

}  // namespace covey::detail
