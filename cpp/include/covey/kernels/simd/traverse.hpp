#pragma once

#include "covey/kernels/simd/collectors.hpp"
#include "covey/kernels/simd/costs.hpp"
#include "covey/kernels/simd/packet_probe.hpp"
#include "covey/kernels/simd/point_probe.hpp"
#include "covey/kernels/simd/vector.hpp"
#include "covey/kernels/traverse.hpp"

/// The one traversal of the kd-tree. A probe holds the queries, bounds nodes and scans leaves.
namespace covey::detail::simd {

/// The tree halves its nodes below depth 64, so a billion rows stay far within this.
inline constexpr int max_tree_depth = 128;

/// Visits, nearer child first, every leaf below a node that the probe cannot rule out.
template <class Probe>
XSIMD_INLINE void descend(const TreeView& tree, Probe& probe, const typename Probe::Bound& start) {
  using Bound = typename Probe::Bound;
  Bound farther[max_tree_depth];  // the children that wait for their turn
  int waiting = 0;
  Bound at;
  start.copy_to(at);
  while (true) {
    while (probe.is_worth_a_visit(at)) {
      const TreeNode& node = tree.nodes[at.node];
      if (!node.left) {
        probe.scan_leaf(at, node);
        break;
      }
      COVEY_ASSERT(waiting < max_tree_depth);
      const Bound left = probe.bound(node.left);
      const Bound right = probe.bound(node.left + 1);
      if (Probe::is_nearer(right, left)) {
        left.copy_to(farther[waiting]);
        right.copy_to(at);
      } else {
        right.copy_to(farther[waiting]);
        left.copy_to(at);
      }
      ++waiting;
    }
    if (waiting == 0) return;
    --waiting;
    farther[waiting].copy_to(at);
  }
}

/// Searches below a node, then below the other child of each of its ancestors.
template <class Probe>
XSIMD_INLINE void traverse(const TreeView& tree, Probe& probe, Row node) {
  for (Row below = node;; node = tree.nodes[node].parent) {
    const auto start = probe.bound(below);
    if (probe.is_worth_a_visit(start)) descend(tree, probe, start);
    if (node == 0) return;
    below = node % 2 ? node + 1 : node - 1;
  }
}

template <class A, class Cost>
void search_packets(const TreeView& tree, Eligible eligible, const Row* slots, const double* caps,
                    Index count, double* scratch, Neighbour* out) {
  using Probe = PacketProbe<A, Cost, Cheapest<A>>;
  constexpr Index lanes = Vector<double, A>::size;
  for (Index q = 0; q < count; q += Probe::size) {
    const Index taken = lesser<A>(Probe::size, count - q);
    Row lowest_over_all = tree.leaves[slots[q] / panel_width<double>];
    while (tree.nodes[lowest_over_all].end <= slots[q + taken - 1])
      lowest_over_all = tree.nodes[lowest_over_all].parent;
    Probe probe(tree, eligible, slots + q, caps + q, taken, scratch);
    traverse(tree, probe, lowest_over_all);
    probe.found[0].write(out + q, taken);
    if (taken > lanes) probe.found[1].write(out + q + lanes, taken - lanes);
  }
}

template <class A>
void search_many(const TreeView& tree, Eligible eligible, const Row* slots, const double* caps,
                 Index count, double* scratch, Neighbour* out) {
  if (tree.inverse_sizes)
    search_packets<A, WardCost<A>>(tree, eligible, slots, caps, count, scratch, out);
  else
    search_packets<A, SquaredDistance<A>>(tree, eligible, slots, caps, count, scratch, out);
}

template <class A, class Cost>
Neighbour search_point(const TreeView& tree, Row slot, const double* point, Reprice reprice) {
  PointProbe<A, Cost> probe(tree, slot, point, reprice);
  traverse(tree, probe, 0);
  return probe.best;
}

template <class A>
Neighbour search_one(const TreeView& tree, Row slot, const double* point, Reprice reprice) {
  return tree.inverse_sizes ? search_point<A, WardCost<A>>(tree, slot, point, reprice)
                            : search_point<A, SquaredDistance<A>>(tree, slot, point, reprice);
}

template <class A>
inline constexpr TreeKernels table<TreeKernels, A>{
    .search_many = search_many<A>,
    .search_one = search_one<A>,
};

}  // namespace covey::detail::simd
