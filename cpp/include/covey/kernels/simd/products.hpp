#pragma once

#include "covey/kernels/products.hpp"
#include "covey/kernels/simd/vector.hpp"

/// Products of small matrices.
namespace covey::detail::simd {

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

template <class T, class A>
void add_outer_products(const T* rows, Index count, Index dims, Index width, Index stride, T* sum) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size, height = has_32_registers<A> ? 8 : 4;
  for (Index k = 0; k < width; k += 2 * lanes)
    for (Index j = k; j < dims; j += height) {
      const auto place = [&](Index r, Index v) { return sum + (j + r) * stride + k + v * lanes; };
      V sums[height][2];
      COVEY_UNROLL
      for (Index r = 0; r < height; ++r)
        sums[r][0] = load<A>(place(r, 0)), sums[r][1] = load<A>(place(r, 1));
      for (const T* row = rows; row < rows + count * stride; row += stride) {
        const V low = load<A>(row + k), high = load<A>(row + k + lanes);
        COVEY_UNROLL
        for (Index r = 0; r < height; ++r) {
          sums[r][0] = xsimd::fma(V(row[j + r]), low, sums[r][0]);
          sums[r][1] = xsimd::fma(V(row[j + r]), high, sums[r][1]);
        }
      }
      COVEY_UNROLL
      for (Index r = 0; r < height; ++r)
        sums[r][0].store_unaligned(place(r, 0)), sums[r][1].store_unaligned(place(r, 1));
    }
}

template <class T, class A>
inline constexpr ProductKernels<T> table<ProductKernels<T>, A>{
    .min_plus = min_plus<T, A>,
    .add_outer_products = add_outer_products<T, A>,
};

}  // namespace covey::detail::simd
