#pragma once

#include "covey/distance/distances.hpp"
#include "covey/hierarchy/merges.hpp"
#include "covey/kernels/kernels.hpp"

/// Prim's minimum spanning tree, with a plain scan for each step. It measures each pair once, but
/// reads all points at every step, so it wins while they stay in the cache.
namespace covey::detail {

/// The items not yet reached fill the first slots. replace(slot, last, item) moves the last of
/// them, and narrow(frontier) lowers their gaps and returns the slot of the least.
template <class T, class Replace, class Narrow>
Merges grow_by_prim(Index count, Replace replace, Narrow narrow) {
  std::vector<Row> items = all_rows(count);
  Buffer<T> gaps(round_up(count, Panels<T>::padding), infinity<T>);
  Buffer<Lane<T>> sources(gaps.size(), 0);
  Merges edges;
  edges.reserve(count);
  for (Index slot = 0; count > 1;) {
    --count;
    const Row reached = std::exchange(items[slot], items[count]);
    replace(slot, count, items[slot]);
    gaps[slot] = gaps[count];
    sources[slot] = sources[count];
    gaps[count] = infinity<T>;
    slot = narrow(Frontier<T>{
        .count = count, .reached = reached, .gaps = gaps.data(), .sources = sources.data()});
    edges.push_back({.a = Row(sources[slot]), .b = items[slot], .height = gaps[slot]});
  }
  return edges;
}

/// Heights are squared Euclidean distances.
COVEY_NOINLINE inline Merges prim_on(MatrixView<double> points, const Context& context) {
  Panels<double> outside(points, context);
  for (Index slot = points.rows; slot < round_up(points.rows, Panels<double>::padding); ++slot)
    outside.at(slot, 0) = infinity<double>;
  return grow_by_prim<double>(
      points.rows,
      [&](Index slot, Index last, Row item) {
        outside.set(slot, points.row(item));
        outside.at(last, 0) = infinity<double>;
      },
      [&, approach = kernels<LinkageKernels<double>>().approach](const Frontier<double>& frontier) {
        return approach(frontier, points.row(frontier.reached), outside.data(), points.cols);
      });
}

/// For any distances. The edges join positions in `items`.
template <class T>
COVEY_NOINLINE Merges prim_on(const Distances<T>& distances, const std::vector<Row>& items,
                              const Context& context) {
  constexpr Index strip = Panels<T>::padding;
  const Index n = std::ssize(items);
  auto outside = distances.columns(items, context);
  Buffer<T> row(round_up(n, Panels<T>::padding), infinity<T>);
  return grow_by_prim<T>(
      n,
      [&](Index slot, Index last, Row item) {
        outside.items[slot] = items[item];
        if (distances.observations())
          outside.panels.set(slot, distances.observations()->view().row(items[item]));
        row[last] = infinity<T>;
      },
      [&](const Frontier<T>& frontier) {
        if (frontier.count % 16 == 0) context.report(n - frontier.count, n);
        context.parallel_for(ceil_div(frontier.count, strip), strip * distances.pair_cost(),
                             [&](Index begin, Index end) {
                               distances.block({&items[frontier.reached], 1}, outside,
                                               begin * strip, std::min(frontier.count, end * strip),
                                               &row[begin * strip]);
                             });
        return kernels<LinkageKernels<T>>().narrow(frontier, row.data());
      });
}

}  // namespace covey::detail
