#pragma once

#include "covey/kernels/simd/vector.hpp"
#include "covey/kernels/tree_view.hpp"

namespace covey::detail::simd {

/// Two vectors of nearby queries that descend together, one query to a lane. Where boxes prune
/// nothing, what is left is a register tile at full rate.
template <class A, class Cost, class Collector>
class PacketProbe {
  using V = Vector<double, A>;
  static constexpr Index lanes = V::size, width = panel_width<double>;
  /// Points measured at once: as many as the registers hold.
  static constexpr int group = has_32_registers<A> ? 8 : 4;

 public:
  static constexpr Index size = 2 * lanes;

  /// For each query, the least that any eligible point below a node can cost.
  struct Bound {
    V cost[2];
    Row node;

    /// GCC copies a struct in half vectors, and loading one whole then stalls.
    XSIMD_INLINE void copy_to(Bound& other) const {
      other.cost[0] = cost[0];
      other.cost[1] = cost[1];
      other.node = node;
    }
  };

  Collector found[2];

  /// Lanes beyond `count` repeat the last query.
  XSIMD_INLINE PacketProbe(const TreeView& tree, Eligible eligible, const Row* slots,
                           const double* caps, Index count, double* scratch)
      : tree_(tree),
        queries_(scratch),
        middle_(scratch + size * tree.dims),
        direction_(middle_ + tree.dims) {
    double tags[size], inverse_sizes[size], limits[size];
    for (Index q = 0; q < size; ++q) {
      const Index from = lesser<A>(q, count - 1), slot = slots[from];
      const double* point = packed_point<A>(tree.panels, tree.dims, slot);
      for (Index j = 0; j < tree.dims; ++j) scratch[j * size + q] = point[j * width];
      tags[q] = tree.tags[slot];
      inverse_sizes[q] = inverse_size_at(slot);
      limits[q] = caps[from];
    }
    COVEY_UNROLL
    for (int v = 0; v < 2; ++v) {
      low_tag_[v] = load<A>(tags + v * lanes);
      high_tag_[v] = eligible == Eligible::other_tags ? low_tag_[v] : V(infinity<double>);
      inverse_sizes_[v] = load<A>(inverse_sizes + v * lanes);
      found[v].cap = load<A>(limits + v * lanes);
    }
    for (Index j = 0; j < tree.dims && tree.dims >= oblique_from; ++j)
      middle_[j] =
          xsimd::reduce_add(load<A>(scratch + j * size) + load<A>(scratch + j * size + lanes)) /
          size;
    // Scattered queries would wander through each other's subtrees without a first bound.
    if (slots[count - 1] - slots[0] > 4 * size)
      for (Index q = 0; q < count; ++q) scan(slots[q] / group * group);
  }

  XSIMD_INLINE Bound bound(Row index) const {
    const TreeNode& node = tree_.nodes[index];
    const double *low = tree_.boxes + 2 * tree_.dims * index, *high = low + tree_.dims;
    Bound result{.cost = {V(0), V(0)}, .node = index};
    for (Index j = 0; j < tree_.dims; ++j) {
      COVEY_UNROLL
      for (int v = 0; v < 2; ++v) {
        const V x = load<A>(queries_ + j * size + v * lanes);
        const V gap = x - xsimd::min(xsimd::max(x, V(low[j])), V(high[j]));
        result.cost[v] = xsimd::fma(gap, gap, result.cost[v]);
      }
    }
    COVEY_UNROLL
    for (int v = 0; v < 2; ++v) {
      const V cost = Cost::of(result.cost[v], inverse_sizes_[v], V(node.inverse_size));
      result.cost[v] = unless_excluded(cost, v, node.low_tag, node.high_tag);
    }
    return result;
  }

  /// Whether more queries are nearer to a than to b.
  XSIMD_INLINE static bool is_nearer(const Bound& a, const Bound& b) {
    return lanes_nearer(a, b) > lanes_nearer(b, a);
  }

  XSIMD_INLINE bool is_worth_a_visit(const Bound& at) {
    if (xsimd::any((at.cost[0] < found[0].node_limit()) | (at.cost[1] < found[1].node_limit())))
      return true;
    COVEY_UNROLL
    for (int v = 0; v < 2; ++v) found[v].pass_over(at.cost[v]);
    return false;
  }

  XSIMD_INLINE void scan_leaf(const Bound& at, const TreeNode& leaf) {
    if (tree_.dims >= oblique_from && !is_worth_a_visit(sharpened(at))) return;
    for (Index slot = leaf.begin; slot < leaf.end; slot += group) scan(slot);
  }

 private:
  XSIMD_INLINE double inverse_size_at(Index slot) const {
    return Cost::uses_sizes ? tree_.inverse_sizes[slot] : 0;
  }

  XSIMD_INLINE static int lanes_nearer(const Bound& a, const Bound& b) {
    return std::popcount((a.cost[0] < b.cost[0]).mask() << lanes | (a.cost[1] < b.cost[1]).mask());
  }

  XSIMD_INLINE V unless_excluded(V cost, int v, double low_tag, double high_tag) const {
    return xsimd::select((V(low_tag) >= low_tag_[v]) & (V(high_tag) <= high_tag_[v]),
                         V(infinity<double>), cost);
  }

  /// Where two vectors of points lie along `direction_`, counted from `middle_`.
  XSIMD_INLINE void project(const double* first, const double* second, Index stride,
                            V (&along)[2]) const {
    V sums[4][2];  // four chains hide the latency of the additions
    COVEY_UNROLL
    for (auto& pair : sums) {
      pair[0] = V(0);
      pair[1] = V(0);
    }
    const auto add = [&](V(&sum)[2], Index j) COVEY_INLINE_LAMBDA {
      const V middle(middle_[j]), direction(direction_[j]);
      sum[0] = xsimd::fma(load<A>(first + j * stride) - middle, direction, sum[0]);
      sum[1] = xsimd::fma(load<A>(second + j * stride) - middle, direction, sum[1]);
    };
    Index j = 0;
    for (; j + 4 <= tree_.dims; j += 4) {
      COVEY_UNROLL
      for (int s = 0; s < 4; ++s) add(sums[s], j + s);
    }
    for (; j < tree_.dims; ++j) add(sums[0], j);
    COVEY_UNROLL
    for (int v = 0; v < 2; ++v) along[v] = (sums[0][v] + sums[1][v]) + (sums[2][v] + sums[3][v]);
  }

  /// A leaf's bound, sharpened by the gap between its points and each query along the line from the
  /// packet to the leaf. In high dimension a cluster is far thinner along one line than its box is.
  XSIMD_INLINE Bound sharpened(Bound leaf) const {
    const TreeNode& node = tree_.nodes[leaf.node];
    const Index dims = tree_.dims;
    const double *low = tree_.boxes + 2 * dims * leaf.node, *high = low + dims;
    V squares(0);
    for (Index j = 0; j < dims; j += lanes) {
      // An overlap at the end only lengthens the line, which is safe.
      const Index at = lesser<A>(j, dims - lanes);
      const V step = (load<A>(low + at) + load<A>(high + at)) * V(0.5) - load<A>(middle_ + at);
      step.store_unaligned(direction_ + at);
      squares = xsimd::fma(step, step, squares);
    }
    const V length_squared(xsimd::reduce_add(squares)), inverse_size(node.inverse_size);
    COVEY_UNROLL
    for (int v = 0; v < 2; ++v) {
      const V within_reach =
          Cost::square_at(found[v].node_limit(), inverse_sizes_[v], inverse_size);
      if (xsimd::any(length_squared <= within_reach)) return leaf;
    }
    V nearest(infinity<double>), along[2];
    for (Index slot = node.begin; slot < node.end; slot += size) {
      const Index next = slot + lanes < node.end ? slot + lanes : slot;
      project(packed_point<A>(tree_.panels, dims, slot), packed_point<A>(tree_.panels, dims, next),
              width, along);
      COVEY_UNROLL
      for (const V& value : along)
        nearest = xsimd::select(xsimd::isfinite(value), xsimd::min(nearest, value), nearest);
    }
    nearest = V(xsimd::reduce_min(nearest));
    project(queries_, queries_ + lanes, size, along);
    COVEY_UNROLL
    for (int v = 0; v < 2; ++v) {
      // A projection of up to 100,000 terms is off by less than this share of its size.
      const V rounding = (xsimd::abs(along[v]) + length_squared) * V(1e-10);
      const V gap = xsimd::max(nearest - along[v] - rounding, V(0));
      leaf.cost[v] = xsimd::max(
          leaf.cost[v], Cost::of(gap / length_squared * gap, inverse_sizes_[v], inverse_size));
    }
    return leaf;
  }

  /// Measures one group of points.
  XSIMD_INLINE void scan(Index first) {
    const double* points = packed_point<A>(tree_.panels, tree_.dims, first);
    V squares[group][2];
    COVEY_UNROLL
    for (int p = 0; p < group; ++p) {
      squares[p][0] = V(0);
      squares[p][1] = V(0);
    }
    Index j = 0;
    do {
      const V x[2] = {load<A>(queries_ + j * size), load<A>(queries_ + j * size + lanes)};
      COVEY_UNROLL
      for (int p = 0; p < group; ++p) {
        const V y(points[j * width + p]);
        COVEY_UNROLL
        for (int v = 0; v < 2; ++v) squares[p][v] = xsimd::fma(x[v] - y, x[v] - y, squares[p][v]);
      }
    } while (++j < tree_.dims);

    // In few dimensions, so many groups hold a nearer point that looking first does not pay.
    if ((Cost::uses_sizes || tree_.dims > 3) && !any_nearer(squares, first)) return;
    COVEY_UNROLL
    for (int p = 0; p < group; ++p) {
      const double tag = tree_.tags[first + p];
      COVEY_UNROLL
      for (int v = 0; v < 2; ++v) {
        const V cost = Cost::of(squares[p][v], inverse_sizes_[v], V(inverse_size_at(first + p)));
        found[v].offer(unless_excluded(cost, v, tag, tag), first + p);
      }
    }
  }

  XSIMD_INLINE bool any_nearer(const V (&squares)[group][2], Index first) const {
    typename V::batch_bool_type nearer(false);
    COVEY_UNROLL
    for (int p = 0; p < group; ++p) {
      const V inverse_size(inverse_size_at(first + p));
      COVEY_UNROLL
      for (int v = 0; v < 2; ++v)
        nearer = nearer | (squares[p][v] <
                           Cost::square_at(found[v].limit(), inverse_sizes_[v], inverse_size));
    }
    return xsimd::any(nearer);
  }

  const TreeView tree_;
  const double* queries_;
  double *middle_, *direction_;  // of the queries, and from there to the leaf in hand
  V low_tag_[2], high_tag_[2];   // tags in this range are not eligible
  V inverse_sizes_[2];
};

}  // namespace covey::detail::simd
