#pragma once

#include "covey/kernels/linkage.hpp"
#include "covey/kernels/simd/vector.hpp"

/// The scans of the tree algorithms.
namespace covey::detail::simd {

template <class T, class A>
Least<T> relax(const Relaxation<T>& job) {
  using V = Vector<T, A>;
  using I = Vector<Lane<T>, A>;
  constexpr Index lanes = V::size;
  const auto [distances, count, row, component, components, best, source] = job;
  RunningMin<T, A> running;
  Index i = 0;
  for (; i + lanes <= count; i += lanes) {
    read_ahead<A>(distances + i);
    const auto same = xsimd::batch_bool_cast<T>(load<A>(components + i) == I(component));
    const V distance = xsimd::select(same, V(infinity<T>), load<A>(distances + i));
    running.offer(distance, Lane<T>(i));
    RunningMin<T, A> column{load<A>(best + i)};
    if (xsimd::none(distance < column.value)) continue;
    column.index = load<A>(source + i);
    column.offer(distance, row);
    column.value.store_unaligned(best + i);
    column.index.store_unaligned(source + i);
  }
  Least<T> nearest = running.across_lanes();
  for (; i < count; ++i) {
    if (components[i] == component) continue;
    if (distances[i] < nearest.value) nearest = {distances[i], i};
    if (distances[i] < best[i]) {
      best[i] = distances[i];
      source[i] = row;
    }
  }
  return nearest;
}

/// Adds the squared distances from a point, whose coordinates lie `stride` apart, to a strip of
/// packed points.
template <class T, class A, std::size_t Vectors>
XSIMD_INLINE void measure_strip(const T* point, Index stride, const T* strip, Index dims,
                                Vector<T, A> (&squares)[Vectors]) {
  using V = Vector<T, A>;
  Index j = 0;
  do {
    COVEY_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      const V gap = V(point[j * stride]) -
                    load<A>(packed_point<A>(strip, dims, v * V::size) + j * panel_width<T>);
      squares[v] = xsimd::fma(gap, gap, squares[v]);
    }
  } while (++j < dims);
}

template <class T, class A>
Least<T> cheapest(const T* panels, const T* inverse_sizes, Index count, Index dims, Index self,
                  T* costs) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size, width = packet_width<T>, vectors = width / lanes;
  // The squares start from a window on this, which rules `self` out with no branch.
  static constexpr struct Handicap {
    T values[2 * width + 1] = {};
    constexpr Handicap() { values[width] = infinity<T>; }
  } handicap;
  const T* own = packed_point<A>(panels, dims, self);
  const V own_inverse_size(inverse_sizes[self]);
  RunningMin<T, A> least;
  for (Index first = 0; first < count; first += width) {
    const Index window = lesser<A>(width - lesser<A>(self - first, width), width + 1);
    V squares[vectors], strip_least(infinity<T>);
    COVEY_UNROLL
    for (Index v = 0; v < vectors; ++v) squares[v] = load<A>(handicap.values + window + v * lanes);
    measure_strip(own, panel_width<T>, panels + first * dims, dims, squares);
    COVEY_UNROLL
    for (Index v = 0; v < vectors; ++v) {
      const V cost = squares[v] / (own_inverse_size + load<A>(inverse_sizes + first + v * lanes));
      cost.store_unaligned(costs + first + v * lanes);
      strip_least = xsimd::min(strip_least, cost);
    }
    least.offer(strip_least, Lane<T>(first));
  }
  const Index index = least.template first_in_strip<vectors>(costs);
  return {costs[index], index};
}

/// Lowers the gaps to the distances that measure(first, strip) gives. Returns the least gap's slot.
template <class T, class A, class Measure>
XSIMD_INLINE Index narrow_by(const Frontier<T> frontier, Measure measure) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size, vectors = 4;
  const auto [count, reached, gaps, sources] = frontier;
  RunningMin<T, A> least;
  for (Index first = 0; first < count; first += vectors * lanes) {
    V distances[vectors], strip_least(infinity<T>);
    measure(first, distances);
    COVEY_UNROLL
    for (Index v = 0; v < vectors; ++v) {
      const Index at = first + v * lanes;
      RunningMin<T, A> own{load<A>(gaps + at), load<A>(sources + at)};
      own.offer(distances[v], reached);
      own.value.store_unaligned(gaps + at);
      own.index.store_unaligned(sources + at);
      strip_least = xsimd::min(strip_least, own.value);
    }
    least.offer(strip_least, Lane<T>(first));
  }
  return least.template first_in_strip<vectors>(gaps);
}

template <class T, class A>
Index narrow(const Frontier<T>& frontier, const T* distances) {
  return narrow_by<T, A>(frontier, [=](Index i, auto& strip) COVEY_INLINE_LAMBDA {
    COVEY_UNROLL
    for (auto& vector : strip) vector = load<A>(distances + i), i += Vector<T, A>::size;
  });
}

template <class T, class A>
Index approach(const Frontier<T>& frontier, const T* point, const T* panels, Index dims) {
  return narrow_by<T, A>(frontier, [=](Index first, auto& squares) COVEY_INLINE_LAMBDA {
    COVEY_UNROLL
    for (auto& square : squares) square = Vector<T, A>(0);
    measure_strip(point, 1, packed_point<A>(panels, dims, first), dims, squares);
  });
}

template <class T, class A>
inline constexpr LinkageKernels<T> table<LinkageKernels<T>, A>{
    .relax = relax<T, A>,
    .narrow = narrow<T, A>,
    .approach = approach<T, A>,
    .cheapest = cheapest<T, A>,
};

}  // namespace covey::detail::simd
