#pragma once

#include "covey/search/simd/vector.hpp"

/// Nearest-neighbour searches down the kd-tree.
namespace covey::simd {

inline constexpr int max_tree_depth = 128;

/// Two vectors of nearby queries that descend together, one query to a lane. Where boxes prune
/// nothing, what is left is a register tile at full rate, so no dimension needs another design.
template <class A, bool Weighted>
class PacketSearch {
  using V = Vector<double, A>;
  static constexpr Index lanes = V::size, width = panel_width<double>;
  static constexpr int group = has_32_registers<A> ? 8 : 4;

 public:
  static constexpr Index size = 2 * lanes;

  PacketSearch(const TreeView& tree, Eligible eligible, const Row* slots, const double* caps,
               Index count, double* scratch)
      : tree_(tree),
        queries_(scratch),
        middle_(scratch + size * tree.dims),
        direction_(middle_ + tree.dims) {
    double tags[size], lightness[size], limits[size];
    for (Index q = 0; q < size; ++q) {
      const Index from = lesser<A>(q, count - 1), slot = slots[from];
      const double* point = packed_point<A>(tree.panels, tree.dims, slot);
      for (Index j = 0; j < tree.dims; ++j) scratch[j * size + q] = point[j * width];
      tags[q] = tree.tags[slot];
      lightness[q] = Weighted ? tree.lightness[slot] : 0;
      limits[q] = caps ? caps[from] : infinity<double>;
    }
    COVEY_UNROLL
    for (int v = 0; v < 2; ++v) {
      low_tag_[v] = load<A>(tags + v * lanes);
      high_tag_[v] = eligible == Eligible::other_tags ? low_tag_[v] : V(infinity<double>);
      lightness_[v] = load<A>(lightness + v * lanes);
      cap_[v] = load<A>(limits + v * lanes);
      best_[v] = floor_[v] = V(infinity<double>);
      slot_[v] = V(-1);
    }
    for (Index j = 0; j < tree.dims && tree.dims >= oblique_from; ++j)
      middle_[j] =
          xsimd::reduce_add(load<A>(scratch + j * size) + load<A>(scratch + j * size + lanes)) /
          size;
    // Scattered queries would wander through each other's subtrees without a first bound.
    if (slots[count - 1] - slots[0] > 4 * size)
      for (Index q = 0; q < count; ++q) scan(slots[q] / group * group);
  }

  /// Searches below the lowest node that holds all queries, then below its ancestors' other
  /// children.
  XSIMD_INLINE void run(const Row* slots, Index count, Neighbour* out) {
    Row node = tree_.leaves[slots[0] / width];
    while (tree_.nodes[node].end <= slots[count - 1]) node = tree_.nodes[node].parent;
    for (Pending start = bound(node);; node = tree_.nodes[node].parent) {
      if (worth_a_visit(start)) descend(start);
      if (node == 0) break;
      bound(node % 2 ? node + 1 : node - 1).copy_to(start);
    }
    double costs[size], found[size], floors[size];
    COVEY_UNROLL
    for (int v = 0; v < 2; ++v) {
      best_[v].store_unaligned(costs + v * lanes);
      slot_[v].store_unaligned(found + v * lanes);
      xsimd::min(floor_[v], best_[v]).store_unaligned(floors + v * lanes);
    }
    for (Index q = 0; q < count; ++q) out[q] = {costs[q], Row(found[q]), floors[q]};
  }

 private:
  struct Pending {
    V cost[2];
    Row node;

    /// GCC copies a struct in half vectors, and loading one whole then stalls.
    XSIMD_INLINE void copy_to(Pending& other) const {
      other.cost[0] = cost[0], other.cost[1] = cost[1], other.node = node;
    }
  };

  XSIMD_INLINE void descend(const Pending& start) {
    Pending stack[max_tree_depth];
    start.copy_to(stack[0]);
    for (int depth = 1; depth > 0;) {
      const Pending& at = stack[--depth];
      if (!worth_a_visit(at)) continue;
      const TreeNode& node = tree_.nodes[at.node];
      if (node.left) {
        const Pending left = bound(node.left), right = bound(node.left + 1);
        const bool right_first = lanes_nearer(right, left) > lanes_nearer(left, right);
        left.copy_to(stack[depth + !right_first]), right.copy_to(stack[depth + right_first]);
        depth += 2;
      } else if (tree_.dims < oblique_from || worth_a_visit(separation(at))) {
        for (Index slot = node.begin; slot < node.end; slot += group) scan(slot);
      }
    }
  }

  XSIMD_INLINE static int lanes_nearer(const Pending& a, const Pending& b) {
    return std::popcount((a.cost[0] < b.cost[0]).mask() << lanes | (a.cost[1] < b.cost[1]).mask());
  }

  XSIMD_INLINE bool worth_a_visit(const Pending& at) {
    if (xsimd::any((at.cost[0] < xsimd::min(best_[0], cap_[0])) |
                   (at.cost[1] < xsimd::min(best_[1], cap_[1]))))
      return true;
    COVEY_UNROLL
    for (int v = 0; v < 2; ++v) floor_[v] = xsimd::min(floor_[v], at.cost[v]);
    return false;
  }

  XSIMD_INLINE V unless_excluded(V cost, int v, double low_tag, double high_tag) const {
    return xsimd::select((V(low_tag) >= low_tag_[v]) & (V(high_tag) <= high_tag_[v]),
                         V(infinity<double>), cost);
  }

  XSIMD_INLINE Pending bound(Row index) const {
    const TreeNode& node = tree_.nodes[index];
    const double *low = tree_.boxes + 2 * tree_.dims * index, *high = low + tree_.dims;
    Pending result{{V(0), V(0)}, index};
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
      if constexpr (Weighted) result.cost[v] /= lightness_[v] + V(node.lightness);
      result.cost[v] = unless_excluded(result.cost[v], v, node.low_tag, node.high_tag);
    }
    return result;
  }

  /// A leaf's bound, sharpened by the gap between its points and each query along the line from the
  /// packet to the leaf. In high dimension a cluster is far thinner along one line than its box is.
  XSIMD_INLINE Pending separation(Pending leaf) const {
    const TreeNode& node = tree_.nodes[leaf.node];
    const Index dims = tree_.dims;
    const double *low = tree_.boxes + 2 * dims * leaf.node, *high = low + dims;
    V squares(0);
    for (Index j = 0; j < dims; j += lanes) {
      const Index at =
          lesser<A>(j, dims - lanes);  // an overlap only lengthens the line, which is safe
      const V step = (load<A>(low + at) + load<A>(high + at)) * V(0.5) - load<A>(middle_ + at);
      step.store_unaligned(direction_ + at);
      squares = xsimd::fma(step, step, squares);
    }
    const V length_squared(xsimd::reduce_add(squares));
    V divisors[2] = {V(1), V(1)};
    COVEY_UNROLL
    for (int v = 0; v < 2; ++v) {
      if constexpr (Weighted) divisors[v] = lightness_[v] + V(node.lightness);
      if (xsimd::any(length_squared <= xsimd::min(best_[v], cap_[v]) * divisors[v])) return leaf;
    }
    // Two vectors of points at a time.
    const auto project = [&](const double* first, const double* second, Index stride,
                             V(&along)[2]) {
      V sums[4][2];
      COVEY_UNROLL
      for (auto& pair : sums) pair[0] = pair[1] = V(0);
      const auto add = [&](V(&sum)[2], Index j) {
        const V middle(middle_[j]), direction(direction_[j]);
        sum[0] = xsimd::fma(load<A>(first + j * stride) - middle, direction, sum[0]);
        sum[1] = xsimd::fma(load<A>(second + j * stride) - middle, direction, sum[1]);
      };
      Index j = 0;
      for (; j + 4 <= dims; j += 4) {
        COVEY_UNROLL
        for (int s = 0; s < 4; ++s) add(sums[s], j + s);
      }
      for (; j < dims; ++j) add(sums[0], j);
      COVEY_UNROLL
      for (int v = 0; v < 2; ++v) along[v] = (sums[0][v] + sums[1][v]) + (sums[2][v] + sums[3][v]);
    };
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
      const V rounding = (xsimd::abs(along[v]) + length_squared) * V(1e-10);
      const V gap = xsimd::max(nearest - along[v] - rounding, V(0));
      leaf.cost[v] = xsimd::max(leaf.cost[v], gap / length_squared * gap / divisors[v]);
    }
    return leaf;
  }

  XSIMD_INLINE void scan(Index first) {
    const double* points = packed_point<A>(tree_.panels, tree_.dims, first);
    V squares[group][2];
    COVEY_UNROLL
    for (int p = 0; p < group; ++p) squares[p][0] = squares[p][1] = V(0);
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
    if ((Weighted || tree_.dims > 3) && !any_nearer(squares, first)) return;
    COVEY_UNROLL
    for (int p = 0; p < group; ++p) {
      const double tag = tree_.tags[first + p];
      COVEY_UNROLL
      for (int v = 0; v < 2; ++v) {
        const V cost = unless_excluded(
            Weighted ? squares[p][v] / divisor(v, first + p) : squares[p][v], v, tag, tag);
        slot_[v] = xsimd::select(cost < best_[v], V(double(first + p)), slot_[v]);
        best_[v] = xsimd::min(cost, best_[v]);
      }
    }
  }

  XSIMD_INLINE bool any_nearer(const V (&squares)[group][2], Index first) const {
    typename V::batch_bool_type nearer(false);
    COVEY_UNROLL
    for (int p = 0; p < group; ++p) {
      COVEY_UNROLL
      for (int v = 0; v < 2; ++v)
        nearer =
            nearer | (squares[p][v] < (Weighted ? best_[v] * divisor(v, first + p) : best_[v]));
    }
    return xsimd::any(nearer);
  }

  XSIMD_INLINE V divisor(int v, Index slot) const {
    return lightness_[v] + V(tree_.lightness[slot]);
  }

  const TreeView tree_;
  const double* queries_;
  double *middle_, *direction_;
  V low_tag_[2], high_tag_[2];  // tags in this range are not eligible
  V lightness_[2], cap_[2], best_[2], slot_[2], floor_[2];
};

/// The nearest eligible point to each of the ascending `slots`. A search may stop once nothing
/// below its cap can be left. `scratch` holds a packet and two more points.
template <class A>
void search_many(const TreeView& tree, Eligible eligible, const Row* slots, const double* caps,
                 Index count, double* scratch, Neighbour* out) {
  constexpr Index size = PacketSearch<A, false>::size;
  for (Index q = 0; q < count; q += size) {
    const Index taken = lesser<A>(size, count - q);
    const double* own_caps = caps ? caps + q : nullptr;
    if (tree.lightness)
      PacketSearch<A, true>(tree, eligible, slots + q, own_caps, taken, scratch)
          .run(slots + q, taken, out + q);
    else
      PacketSearch<A, false>(tree, eligible, slots + q, own_caps, taken, scratch)
          .run(slots + q, taken, out + q);
  }
}

template <class A>
XSIMD_INLINE double squared_distance_to_box(const double* point, const double* low, Index dims) {
  using V = Vector<double, A>;
  constexpr Index lanes = V::size;
  const double* high = low + dims;
  double total = 0;
  Index j = 0;
  if (dims >= lanes) {
    V sum(0);
    for (; j + lanes <= dims; j += lanes) {
      const V x = load<A>(point + j);
      const V gap = x - xsimd::min(xsimd::max(x, load<A>(low + j)), load<A>(high + j));
      sum = xsimd::fma(gap, gap, sum);
    }
    total = xsimd::reduce_add(sum);
  }
  for (; j < dims; ++j) {
    const double above = point[j] > low[j] ? point[j] : low[j];
    const double gap = point[j] - (above < high[j] ? above : high[j]);
    total += gap * gap;
  }
  return total;
}

template <class A>
XSIMD_INLINE Vector<double, A> squared_distances_to_packed(const double* point,
                                                           const double* packed, Index dims) {
  using V = Vector<double, A>;
  V sums[4] = {V(0), V(0), V(0), V(0)};
  const auto add = [&](V& sum, Index j) {
    const V gap = V(point[j]) - load<A>(packed + j * panel_width<double>);
    sum = xsimd::fma(gap, gap, sum);
  };
  Index j = 0;
  for (; j + 4 <= dims; j += 4) {
    COVEY_UNROLL
    for (int s = 0; s < 4; ++s) add(sums[s], j + s);
  }
  for (; j < dims; ++j) add(sums[0], j);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// The nearest point with a lower tag to the one in `slot`, whose coordinates are `point`.
template <class A>
Neighbour search_one(const TreeView& tree, Row slot, const double* point, Reprice reprice) {
  using V = Vector<double, A>;
  struct Pending {
    double cost;
    Row node;
  };
  const double tag = tree.tags[slot], lightness = tree.lightness ? tree.lightness[slot] : 0;
  Neighbour best{infinity<double>, -1, 0};
  const auto bound = [&](Row index) {
    const TreeNode& node = tree.nodes[index];
    if (node.low_tag >= tag) return Pending{infinity<double>, index};
    const double square =
        squared_distance_to_box<A>(point, tree.boxes + 2 * tree.dims * index, tree.dims);
    return Pending{tree.lightness ? square / (lightness + node.lightness) : square, index};
  };
  const auto scan = [&](Row first) {
    V costs = squared_distances_to_packed<A>(point, packed_point<A>(tree.panels, tree.dims, first),
                                             tree.dims);
    if (tree.lightness) costs /= V(lightness) + load<A>(tree.lightness + first);
    auto nearer = ((costs < V(best.cost)) & (load<A>(tree.tags + first) < V(tag))).mask();
    double lanes[V::size];
    for (costs.store_unaligned(lanes); nearer; nearer &= nearer - 1) {
      const int lane = std::countr_zero(nearer);
      const bool repriced = reprice.call && lanes[lane] < best.cost;
      const double cost = repriced ? reprice.call(reprice.state, first + lane) : lanes[lane];
      if (cost < best.cost) best = {cost, first + lane, cost};
    }
  };

  Pending stack[max_tree_depth];
  int depth = 0;
  for (Pending at{0, 0};; at = stack[--depth]) {
    while (at.cost < best.cost) {
      const TreeNode& node = tree.nodes[at.node];
      if (!node.left) {
        for (Row first = node.begin; first < node.end; first += Row(V::size)) scan(first);
        break;
      }
      const Pending left = bound(node.left), right = bound(node.left + 1);
      stack[depth++] = right.cost < left.cost ? left : right;
      at = right.cost < left.cost ? right : left;
    }
    if (depth == 0) return best;
  }
}

}  // namespace covey::simd
