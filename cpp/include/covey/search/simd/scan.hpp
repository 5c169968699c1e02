#pragma once

#include "covey/search/simd/vector.hpp"

/// Single passes over contiguous values.
namespace covey::simd {

template <class T, class A>
Extent<T> extent(const T* values, Index count) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size;
  V low(infinity<T>), high(-infinity<T>), poison(0);
  const auto take = [&](V x) {
    low = xsimd::min(low, x), high = xsimd::max(high, x);
    poison |= x - x;  // all zero bits unless x is NaN or infinite
  };
  Index i = 0;
  for (; i + lanes <= count; i += lanes) read_ahead<A>(values + i), take(load<A>(values + i));
  for (; i < count; ++i) take(V(values[i]));
  const T nan_or_zero = xsimd::reduce_add(poison);
  return {xsimd::reduce_min(low) + nan_or_zero, xsimd::reduce_max(high) + nan_or_zero};
}

/// The least of values[i] + penalties[i].
template <class T, class A>
Least<T> least(const T* values, const T* penalties, Index count) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size;
  if (count < lanes) {
    Least<T> best{infinity<T>, 0};
    for (Index i = 0; i < count; ++i)
      if (values[i] + penalties[i] < best.value) best = {values[i] + penalties[i], i};
    return best;
  }
  const auto at = [&](Index i) { return load<A>(values + i) + load<A>(penalties + i); };
  // A long scan first narrows down to one strip, which takes less bookkeeping per value.
  constexpr Index strip = 8 * lanes;
  Index first = 0;
  if (count >= 4 * strip) {
    RunningMin<T, A> strips;
    for (Index next = 0; next < count; next += strip) {
      const Index i = lesser<A>(next, count - strip);
      V low = at(i);
      COVEY_UNROLL
      for (Index v = lanes; v < strip; v += lanes) low = xsimd::min(low, at(i + v));
      strips.offer(low, Lane<T>(i));
    }
    first = strips.template across_lanes<0>().index, count = first + strip;
  }
  RunningMin<T, A> running;
  for (Index i = first; i + lanes < count; i += lanes) running.offer(at(i), Lane<T>(i));
  running.offer(at(count - lanes), Lane<T>(count - lanes));
  return running.across_lanes();
}

/// Returns the row's nearest column in another component.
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
    if (distances[i] < best[i]) best[i] = distances[i], source[i] = row;
  }
  return nearest;
}

template <class T, class A>
double sum(const T* values, Index count) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size, run = 64 * lanes;  // short runs keep float32 sums accurate
  double total = 0;
  Index i = 0;
  while (i + 2 * lanes <= count) {
    V even(0), odd(0);
    for (const Index stop = lesser<A>(count, i + run); i + 2 * lanes <= stop; i += 2 * lanes)
      even += load<A>(values + i), odd += load<A>(values + i + lanes);
    total += xsimd::reduce_add(even + odd);
  }
  for (; i < count; ++i) total += values[i];
  return total;
}

template <class T, class A>
T dot(const T* a, const T* b, Index count) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size;
  T total = 0;
  Index i = 0;
  if (count >= lanes) {
    V sums(0);
    for (; i + lanes <= count; i += lanes) sums = xsimd::fma(load<A>(a + i), load<A>(b + i), sums);
    total = xsimd::reduce_add(sums);
  }
  for (; i < count; ++i) total += a[i] * b[i];
  return total;
}

/// out = (values - origin) * scale, worked out in float64. The compiler vectorizes it.
template <class T, class A>
void to_float32(const T* __restrict values, const double* __restrict origin, double scale,
                Index count, float* __restrict out) {
  for (Index i = 0; i < count; ++i) out[i] = float((values[i] - origin[i]) * scale);
}

/// sums += weight * (values - origin), in float64. The compiler widens and vectorizes it.
template <class T, class A>
void add_scaled(const T* __restrict values, const double* __restrict origin, double weight,
                Index count, double* __restrict sums) {
  for (Index i = 0; i < count; ++i) sums[i] += weight * (double(values[i]) - origin[i]);
}

template <int Vectors, class T, class A>
XSIMD_INLINE Index min_plus_strips(const T* vector, Index count, const T* matrix, Index stride,
                                   Index j, Index width, T* out) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size;
  for (; j + Vectors * lanes <= width; j += Vectors * lanes) {
    V best[Vectors];
    COVEY_UNROLL
    for (int v = 0; v < Vectors; ++v) best[v] = V(infinity<T>);
    for (Index i = 0; i < count; ++i) {
      COVEY_UNROLL
      for (int v = 0; v < Vectors; ++v)
        best[v] = xsimd::min(best[v], V(vector[i]) + load<A>(matrix + i * stride + j + v * lanes));
    }
    COVEY_UNROLL
    for (int v = 0; v < Vectors; ++v) best[v].store_unaligned(out + j + v * lanes);
  }
  return j;
}

/// out[j] = min over i of vector[i] + matrix[i][j].
template <class T, class A>
void min_plus(const T* vector, Index count, const T* matrix, Index stride, Index width, T* out) {
  Index j = min_plus_strips<8, T, A>(vector, count, matrix, stride, 0, width, out);
  for (j = min_plus_strips<1, T, A>(vector, count, matrix, stride, j, width, out); j < width; ++j) {
    T best = infinity<T>;
    for (Index i = 0; i < count; ++i) {
      const T length = vector[i] + matrix[i * stride + j];
      best = length < best ? length : best;
    }
    out[j] = best;
  }
}

/// scores += the sum of the rows - size_factor * sizes; returns the first highest score's index.
/// `count` is a whole number of cache lines.
template <class A>
Index tally(const Row* const* rows, Index row_count, const Row* sizes, Row size_factor, Index count,
            Row* scores) {
  using I = Vector<Row, A>;
  constexpr Index lanes = I::size;
  I highest(INT32_MIN);
  for (Index c = 0; c < count; c += lanes) {
    I score = load<A>(scores + c) - I(size_factor) * load<A>(sizes + c);
    for (Index r = 0; r < row_count; ++r) score += load<A>(rows[r] + c);
    score.store_unaligned(scores + c);
    highest = xsimd::max(highest, score);
  }
  highest = I(xsimd::reduce_max(highest));
  for (Index c = 0;; c += lanes)
    if (const auto found = (load<A>(scores + c) == highest).mask())
      return c + std::countr_zero(found);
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

/// The packed point with the least Ward cost to point `self`. Padding, up to a whole packet, lies
/// at infinity.
template <class T, class A>
Least<T> cheapest(const T* panels, const T* lightness, Index count, Index dims, Index self,
                  T* costs) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size, width = packet_width<T>, vectors = width / lanes;
  // The squares start from a window on this, which rules `self` out with no branch.
  static constexpr struct Handicap {
    T values[2 * width + 1] = {};
    constexpr Handicap() { values[width] = infinity<T>; }
  } handicap;
  const T* own = packed_point<A>(panels, dims, self);
  const V own_lightness(lightness[self]);
  RunningMin<T, A> least;
  for (Index first = 0; first < count; first += width) {
    const Index window = lesser<A>(width - lesser<A>(self - first, width), width + 1);
    V squares[vectors], strip_least(infinity<T>);
    COVEY_UNROLL
    for (Index v = 0; v < vectors; ++v) squares[v] = load<A>(handicap.values + window + v * lanes);
    measure_strip(own, panel_width<T>, panels + first * dims, dims, squares);
    COVEY_UNROLL
    for (Index v = 0; v < vectors; ++v) {
      const V cost = squares[v] / (own_lightness + load<A>(lightness + first + v * lanes));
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
      own.value.store_unaligned(gaps + at), own.index.store_unaligned(sources + at);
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

/// The same, with squared Euclidean distances from a point to packed ones.
template <class T, class A>
Index approach(const Frontier<T>& frontier, const T* point, const T* panels, Index dims) {
  return narrow_by<T, A>(frontier, [=](Index first, auto& squares) COVEY_INLINE_LAMBDA {
    COVEY_UNROLL
    for (auto& square : squares) square = Vector<T, A>(0);
    measure_strip(point, 1, packed_point<A>(panels, dims, first), dims, squares);
  });
}

/// out[i] = the number of bits set both in `bits` and in the i-th of the other bit vectors.
template <class A>
void common_bits(const std::uint64_t* bits, const std::uint64_t* others, Index count, Index words,
                 Index* out) {
  for (Index i = 0; i < count; ++i) {
    Index both = 0;
    for (Index w = 0; w < words; ++w) both += std::popcount(bits[w] & others[i * words + w]);
    out[i] = both;
  }
}

}  // namespace covey::simd
