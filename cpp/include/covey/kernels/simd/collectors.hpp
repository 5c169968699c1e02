#pragma once

#include "covey/kernels/simd/vector.hpp"

/// Collectors: what a search keeps of the points that it meets. One serves a vector of queries.
namespace covey::detail::simd {

/// Keeps the cheapest point for each query.
template <class A>
struct Cheapest {
  using V = Vector<double, A>;

  V cost = V(infinity<double>), slot = V(-1);
  V cap = V(infinity<double>);           // the caller wants nothing that costs this much
  V least_passed = V(infinity<double>);  // the least bound of the nodes that were not visited

  /// A point must cost less than this to be kept.
  XSIMD_INLINE V limit() const { return cost; }
  /// A node must have a lower bound than this to be visited.
  XSIMD_INLINE V node_limit() const { return xsimd::min(cost, cap); }

  XSIMD_INLINE void pass_over(V bound) { least_passed = xsimd::min(least_passed, bound); }

  XSIMD_INLINE void offer(V offered, Index at) {
    slot = xsimd::select(offered < cost, V(double(at)), slot);
    cost = xsimd::min(offered, cost);
  }

  /// Writes what the first `count` queries found.
  template <class Found>
  XSIMD_INLINE void write(Found* out, Index count) const {
    double costs[V::size], slots[V::size], floors[V::size];
    cost.store_unaligned(costs);
    slot.store_unaligned(slots);
    xsimd::min(least_passed, cost).store_unaligned(floors);
    for (Index q = 0; q < lesser<A>(count, V::size); ++q)
      out[q] = {.cost = costs[q], .slot = Row(slots[q]), .floor = floors[q]};
  }
};

}  // namespace covey::detail::simd
