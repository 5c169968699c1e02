#pragma once

#include "covey/core/matrix.hpp"
#include "covey/hierarchy/method.hpp"

/// Chooses the engine that builds an agglomerative tree. Every engine gives an exact tree; they
/// differ in speed and memory alone. bench/engines.cpp times each beside the next best.
namespace covey::detail {

/// What is known of the items' distances.
enum class Geometry {
  euclidean,       // observations under the Euclidean metric
  euclidean_like,  // under a metric that rises with the Euclidean distance of the prepared rows
  other_metric,    // under any other
  stored,          // a condensed matrix
  computed         // a Dissimilarity
};

struct Problem {
  LinkageMethod method;
  Geometry geometry;
  Index items;    // identical rows count as one
  Index columns;  // 0 without observations
};

enum class Engine {
  prim_on_points,     // spanning/prim.hpp, with the distances fused into the scan
  prim,               // spanning/prim.hpp, on any distances
  boruvka_on_tree,    // spanning/boruvka.hpp, on the kd-tree
  boruvka_on_matrix,  // spanning/boruvka.hpp, on a matrix of squares that it computes first
  boruvka,            // spanning/boruvka.hpp, streaming any distances once a round
  ward_chain,         // centres/ward_chain.hpp
  ward_rounds,        // centres/ward_rounds.hpp
  greedy_on_tree,     // centres/greedy.hpp
  tree_then_matrix,   // centres/tree_then_matrix.hpp
  matrix_greedy,      // matrix/greedy.hpp
  matrix_rounds       // matrix/rounds.hpp, which matrix/greedy.hpp finishes
};

/// Every size at which one engine takes over from another. Tests change them to reach each engine
/// with a few items.
struct Thresholds {
  /// Up to all three, the points stay in the cache, and Prim's scan beats building a tree.
  Index prim_items = 3200, prim_values = 32768, prim_columns = 64;
  /// Up to this many values, Prim's one pass beats Borůvka's several under any other metric.
  Index prim_values_of_other_metrics = 1 << 22;
  /// Up to this many items a column, a matrix is no larger than a few copies of the data.
  Index matrix_items_per_column = 10;
  /// Up to this many items, a matrix beats setting up a tree.
  Index matrix_items = 200;
  /// Up to both, Ward's chain of plain scans is quicker than anything that needs setting up.
  Index chain_items = 800, chain_columns = 15;
  /// Up to this many items a matrix is in the cache, and single merges are as quick as rounds.
  Index cached_matrix_items = 1200;
  /// Centres bound average, complete and weighted linkage tightly enough in so few columns, and
  /// that pays above this many items.
  Index centre_bound_columns = 10, centre_bound_items = 2000;
  /// From this many columns on, Ward's rounds hand over to a matrix once they yield little, if it
  /// is of at most this many clusters (64 MB).
  Index handover_columns = 32, handover_clusters = 4000;
};

/// Also for the clusters that another engine hands over.
constexpr Engine matrix_engine(LinkageMethod method, Index items, const Thresholds& limits) {
  const bool in_rounds = is_reducible(method) && items > limits.cached_matrix_items;
  return in_rounds ? Engine::matrix_rounds : Engine::matrix_greedy;
}

constexpr Engine plan(const Problem& problem, const Thresholds& limits = {}) {
  using enum Engine;
  const auto [method, geometry, items, columns] = problem;
  const Index values = items * columns;
  const bool matrix_is_small = items <= limits.matrix_items_per_column * columns;

  if (uses_spanning_tree(method)) {
    if (geometry == Geometry::stored) return boruvka;
    if (geometry == Geometry::computed) return prim;  // it asks for each pair once
    if (geometry == Geometry::other_metric)
      return values <= limits.prim_values_of_other_metrics ? prim : boruvka;
    if (items <= limits.prim_items && values <= limits.prim_values &&
        columns <= limits.prim_columns)
      return prim_on_points;
    return matrix_is_small ? boruvka_on_matrix : boruvka_on_tree;
  }

  const Engine on_matrix = matrix_engine(method, items, limits);
  if (geometry != Geometry::euclidean) return on_matrix;

  if (is_geometric(method)) {
    const bool is_ward = method == LinkageMethod::ward;
    if (is_ward && items <= limits.chain_items && columns <= limits.chain_columns)
      return ward_chain;
    if (items <= limits.matrix_items || matrix_is_small) return on_matrix;
    return is_ward ? ward_rounds : greedy_on_tree;
  }

  const bool centres_bound =
      columns <= limits.centre_bound_columns && items > limits.centre_bound_items;
  return centres_bound ? tree_then_matrix : on_matrix;
}

}  // namespace covey::detail
