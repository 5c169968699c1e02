#pragma once

#include "covey/hierarchy/merges.hpp"
#include "covey/search/panels.hpp"

namespace covey::detail {

/// Prim's minimum spanning tree, with a plain scan for each step. That is quadratic, and on small
/// data quicker than a kd-tree. Heights are squared Euclidean distances.
inline Merges spanning_tree_by_scan(MatrixView<double> points, const Context& context) {
  Panels<double> outside(points, context);  // the points not yet reached fill the first slots
  Index count = points.rows;
  std::vector<Row> rows = all_rows(count);
  Buffer<double> squares(round_up(count, Panels<double>::padding), infinity<double>);
  Buffer<Lane<double>> sources(squares.size(), 0);
  for (Index slot = count; slot < std::ssize(squares); ++slot)
    outside.at(slot, 0) = infinity<double>;

  const auto approach = kernels<double>().approach;
  Merges edges;
  edges.reserve(count);
  for (Index slot = 0; --count > 0;) {
    const Row reached = std::exchange(rows[slot], rows[count]);
    outside.set(slot, points.row(rows[count]));
    outside.at(count, 0) = infinity<double>;
    squares[slot] = squares[count], sources[slot] = sources[count];
    squares[count] = infinity<double>;
    slot = approach({outside.data(), count, points.cols, points.row(reached), reached,
                     squares.data(), sources.data()});
    edges.push_back({Row(sources[slot]), rows[slot], squares[slot]});
  }
  return edges;
}

}  // namespace covey::detail
