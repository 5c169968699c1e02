#pragma once

#include "covey/search/simd/vector.hpp"

namespace covey::simd {

template <bool Moving, int Vectors, class T, class A>
XSIMD_INLINE void online_strip(const OnlineStep<T>& step, Index unit,
                               const Vector<T, A> (&pull)[Vectors], RunningMin<T, A>& best) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size;
  const T *const row = step.row, *const next_row = step.next_row;
  const Index dims = step.dims;
  T* weights[Vectors];
  V squares[Vectors];
  COVEY_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    weights[v] = packed_point<A>(step.panels, dims, unit + v * lanes);
    squares[v] = V(0);
  }
  for (Index j = 0; j < dims; ++j) {
    const V x(row[j]), next(next_row[j]);
    COVEY_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      V w = load<A>(weights[v] + j * panel_width<T>);
      if constexpr (Moving) {
        w = xsimd::fma(pull[v], x - w, w);
        w.store_unaligned(weights[v] + j * panel_width<T>);
      }
      squares[v] = xsimd::fma(next - w, next - w, squares[v]);
    }
  }
  COVEY_UNROLL
  for (int i = 0; i < Vectors; ++i) {
    const Index first = unit + i * lanes;
    const V square = squares[i] + load<A>(step.penalties + first);
    best.offer_in_any_order(square, Lane<T>(first));
  }
}

/// Along one axis of the lattice: a Gaussian's factors, or a bubble's squared distances.
template <class T, class A>
XSIMD_INLINE void profile(const OnlineStep<T>& step, Index count, T spacing, T middle, T period,
                          T* out) {
  using V = Vector<T, A>;
  const V negligible(sizeof(T) == 4 ? -17
                                    : -37);  // the exponent at which a Gaussian is lost in rounding
  for (Index i = 0; i < count; i += V::size) {
    V gap = xsimd::abs(load<A>(step.counting + i) * V(spacing) - V(middle));
    gap = xsimd::min(gap, V(period) - gap);
    const V exponent = gap * gap * V(T(-0.5) / (step.sigma * step.sigma));
    const V factor =
        xsimd::select(exponent < negligible, V(0), xsimd::exp(xsimd::max(exponent, negligible)));
    (step.bubble ? gap * gap : factor).store_unaligned(out + i);
  }
}

template <class T, class A>
XSIMD_INLINE void fill_pulls(const OnlineStep<T>& step) {
  using V = Vector<T, A>;
  const Index rows = step.rows, cols = step.cols, row = step.winner / cols,
              odd = step.shift > 0 ? cols + panel_width<T> : 0;
  const T x = T(step.winner - row * cols) + T(row % 2) * step.shift;
  profile<T, A>(step, cols, 1, x, step.width, step.across);
  if (odd) profile<T, A>(step, cols, 1, x - step.shift, step.width, step.across + odd);
  profile<T, A>(step, rows, step.spacing, T(row) * step.spacing, step.height, step.down);
  const V rate(step.rate), reach(step.sigma * step.sigma * T(bubble_margin));
  for (Index r = 0; r < rows; ++r)
    for (Index c = 0; c < cols; c += V::size) {
      const V across = load<A>(step.across + r % 2 * odd + c), down(step.down[r]);
      (step.bubble ? xsimd::select(across + down <= reach, rate, V(0)) : across * down * rate)
          .store_unaligned(step.pull + r * cols + c);
    }
}

/// Moves the units and returns the next row's best one. Every array is padded by four panels.
template <class T, class A>
Index online_step(const OnlineStep<T>& step) {
  using V = Vector<T, A>;
  constexpr int vectors = 4;
  constexpr Index lanes = V::size, strip = vectors * lanes;
  fill_pulls<T, A>(step);
  RunningMin<T, A> best;
  for (Index i = 0, strips = (step.units + strip - 1) / strip; i < strips; ++i) {
    const Index unit = (step.backwards ? strips - 1 - i : i) * strip;
    V pull[vectors], any(0);
    COVEY_UNROLL
    for (int v = 0; v < vectors; ++v) any |= pull[v] = load<A>(step.pull + unit + v * lanes);
    if (xsimd::any(any != V(0)))
      online_strip<true>(step, unit, pull, best);
    else
      online_strip<false>(step, unit, pull, best);
  }
  return best.across_lanes().index;
}

}  // namespace covey::simd
