#pragma once

#include "covey/kernels/scan.hpp"
#include "covey/kernels/simd/vector.hpp"

/// Single passes over contiguous values.
namespace covey::detail::simd {

template <class T, class A>
Extent<T> extent(const T* values, Index count) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size;
  V low(infinity<T>), high(-infinity<T>), poison(0);
  const auto take = [&](V x) {
    low = xsimd::min(low, x);
    high = xsimd::max(high, x);
    poison |= x - x;  // all zero bits unless x is NaN or infinite
  };
  Index i = 0;
  for (; i + lanes <= count; i += lanes) {
    read_ahead<A>(values + i);
    take(load<A>(values + i));
  }
  for (; i < count; ++i) take(V(values[i]));
  const T nan_or_zero = xsimd::reduce_add(poison);
  return {xsimd::reduce_min(low) + nan_or_zero, xsimd::reduce_max(high) + nan_or_zero};
}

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
    first = strips.template across_lanes<0>().index;
    count = first + strip;
  }
  RunningMin<T, A> running;
  for (Index i = first; i + lanes < count; i += lanes) running.offer(at(i), Lane<T>(i));
  running.offer(at(count - lanes), Lane<T>(count - lanes));
  return running.across_lanes();
}

template <class T, class A>
double sum(const T* values, Index count) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size, run = 64 * lanes;  // short runs keep float32 sums accurate
  double total = 0;
  Index i = 0;
  while (i + 2 * lanes <= count) {
    V even(0), odd(0);
    for (const Index stop = lesser<A>(count, i + run); i + 2 * lanes <= stop; i += 2 * lanes) {
      even += load<A>(values + i);
      odd += load<A>(values + i + lanes);
    }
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

/// The compiler vectorizes it.
template <class T, class A>
void to_float32(const T* __restrict values, const double* __restrict origin, double scale,
                Index count, float* __restrict out) {
  for (Index i = 0; i < count; ++i) out[i] = float((values[i] - origin[i]) * scale);
}

/// The compiler widens and vectorizes it.
template <class T, class A>
void add_scaled(const T* __restrict values, const double* __restrict origin, double weight,
                Index count, double* __restrict sums) {
  for (Index i = 0; i < count; ++i) sums[i] += weight * (double(values[i]) - origin[i]);
}

template <class T, class A>
inline constexpr ScanKernels<T> table<ScanKernels<T>, A>{
    .extent = extent<T, A>,
    .least = least<T, A>,
    .sum = sum<T, A>,
    .dot = dot<T, A>,
    .to_float32 = to_float32<T, A>,
    .add_scaled = add_scaled<T, A>,
};

}  // namespace covey::detail::simd
