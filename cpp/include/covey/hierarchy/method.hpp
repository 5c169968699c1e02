#pragma once

namespace covey {

/// How the distance between two clusters is defined. docs/trees.md has the definitions.
enum class LinkageMethod { single, complete, average, weighted, centroid, median, ward, genie };

namespace detail {

/// The methods whose merges are the edges of a minimum spanning tree.
constexpr bool uses_spanning_tree(LinkageMethod method) {
  return method == LinkageMethod::single || method == LinkageMethod::genie;
}

/// The methods that are defined on cluster centres, and so work on squared Euclidean distances.
constexpr bool is_geometric(LinkageMethod method) {
  return method == LinkageMethod::ward || method == LinkageMethod::centroid ||
         method == LinkageMethod::median;
}

/// Whether a union is never nearer to a third cluster than both its parts were.
constexpr bool is_reducible(LinkageMethod method) {
  return method != LinkageMethod::centroid && method != LinkageMethod::median;
}

/// The share of b in the union. Weighted and median linkage ignore the sizes.
constexpr double share_of_second(LinkageMethod method, double a, double b) {
  return method == LinkageMethod::weighted || method == LinkageMethod::median ? 0.5 : b / (a + b);
}

}  // namespace detail
}  // namespace covey
