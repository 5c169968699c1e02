#pragma once

#include "covey/kernels/simd/vector.hpp"
#include "covey/kernels/tree_view.hpp"

namespace covey::detail::simd {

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

/// One query, with the lanes across the tree's points. It keeps the cheapest point of a lower tag,
/// and lets the caller price each point again that would be the cheapest so far.
template <class A, class Cost>
class PointProbe {
  using V = Vector<double, A>;

 public:
  struct Bound {
    double cost;
    Row node;
    XSIMD_INLINE void copy_to(Bound& other) const { other = *this; }
  };

  Neighbour best{.cost = infinity<double>, .slot = -1, .floor = 0};

  XSIMD_INLINE PointProbe(const TreeView& tree, Row slot, const double* point, Reprice reprice)
      : tree_(tree),
        point_(point),
        tag_(tree.tags[slot]),
        inverse_size_(Cost::uses_sizes ? tree.inverse_sizes[slot] : 0),
        reprice_(reprice) {}

  XSIMD_INLINE Bound bound(Row index) const {
    const TreeNode& node = tree_.nodes[index];
    if (node.low_tag >= tag_) return {.cost = infinity<double>, .node = index};
    const double square =
        squared_distance_to_box<A>(point_, tree_.boxes + 2 * tree_.dims * index, tree_.dims);
    return {.cost = Cost::of(square, inverse_size_, node.inverse_size), .node = index};
  }

  XSIMD_INLINE static bool is_nearer(const Bound& a, const Bound& b) { return a.cost < b.cost; }
  XSIMD_INLINE bool is_worth_a_visit(const Bound& at) const { return at.cost < best.cost; }

  XSIMD_INLINE void scan_leaf(const Bound&, const TreeNode& leaf) {
    for (Row first = leaf.begin; first < leaf.end; first += Row(V::size)) scan(first);
  }

 private:
  XSIMD_INLINE void scan(Row first) {
    const V squares = squared_distances_to_packed<A>(
        point_, packed_point<A>(tree_.panels, tree_.dims, first), tree_.dims);
    const V costs = Cost::of(squares, V(inverse_size_),
                             Cost::uses_sizes ? load<A>(tree_.inverse_sizes + first) : V(0));
    auto nearer = ((costs < V(best.cost)) & (load<A>(tree_.tags + first) < V(tag_))).mask();
    double lanes[V::size];
    costs.store_unaligned(lanes);
    for (; nearer; nearer &= nearer - 1) {
      const int lane = std::countr_zero(nearer);
      const bool repriced = reprice_.call && lanes[lane] < best.cost;
      const double cost = repriced ? reprice_.call(reprice_.state, first + lane) : lanes[lane];
      if (cost < best.cost) best = {.cost = cost, .slot = first + lane, .floor = cost};
    }
  }

  const TreeView tree_;
  const double* point_;
  const double tag_, inverse_size_;
  const Reprice reprice_;
};

}  // namespace covey::detail::simd
