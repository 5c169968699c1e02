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
  COVEY_UNROLL for (int v = 0; v < Vectors; ++v) {
    weights[v] = packed_point<A>(step.panels, dims, unit + v * lanes);
    squares[v] = V(0);
  }
  for (Index j = 0; j < dims; ++j) {
    const V x(row[j]), next(next_row[j]);
    COVEY_UNROLL for (int v = 0; v < Vectors; ++v) {
      V w = load<A>(weights[v] + j * panel_width<T>);
      if constexpr (Moving) {
        w = xsimd::fma(pull[v], x - w, w);
        w.store_unaligned(weights[v] + j * panel_width<T>);
      }
      squares[v] = xsimd::fma(next - w, next - w, squares[v]);
    }
  }
  COVEY_UNROLL for (int v = 0; v < Vectors; ++v)
    best.offer(squares[v] + load<A>(step.penalties + unit + v * lanes), Lane<T>(unit + v * lanes));
}

/// Moves the units and returns the next row's best one. Arrays are padded to four panels.
template <class T, class A>
Index online_step(const OnlineStep<T>& step) {
  using V = Vector<T, A>;
  constexpr int vectors = 4;
  constexpr Index lanes = V::size;
  RunningMin<T, A> best;
  // A Gaussian ends where it has fallen below the rounding of T.
  const T variance = step.sigma * step.sigma;
  const V reach(variance * T(step.bubble ? bubble_margin : sizeof(T) == 4 ? 34 : 74));
  const V x(step.x[step.winner]), y(step.y[step.winner]), width(step.width), height(step.height);
  for (Index unit = 0; unit < step.units; unit += vectors * lanes) {
    V pull[vectors];
    typename V::batch_bool_type reached(false);
    COVEY_UNROLL for (int v = 0; v < vectors; ++v) {
      V dx = xsimd::abs(load<A>(step.x + unit + v * lanes) - x), dy = xsimd::abs(load<A>(step.y + unit + v * lanes) - y);
      dx = xsimd::min(dx, width - dx), dy = xsimd::min(dy, height - dy);
      pull[v] = xsimd::fma(dx, dx, dy * dy);
      reached = reached | (pull[v] <= reach);
    }
    if (xsimd::none(reached)) {
      online_strip<false>(step, unit, pull, best);
      continue;
    }
    COVEY_UNROLL for (int v = 0; v < vectors; ++v) {
      const V strength = step.bubble ? V(1) : xsimd::exp(xsimd::min(pull[v], reach) * V(T(-0.5) / variance));
      pull[v] = xsimd::select(pull[v] <= reach, strength * V(step.rate), V(0));
    }
    online_strip<true>(step, unit, pull, best);
  }
  return best.across_lanes().index;
}

}  // namespace covey::simd
