#pragma once

#include "covey/kernels/online.hpp"
#include "covey/kernels/simd/vector.hpp"

/// One step of Kohonen's rule. Each step waits for the one before, so latency counts here.
namespace covey::detail::simd {

/// Moves a strip of units, and leaves their squared distances from the next row in place of their
/// pulls. Returns the least in each lane.
template <bool Moving, int Vectors, class T, class A>
XSIMD_INLINE Vector<T, A> move_and_measure(const OnlineStep<T>& step, Index unit,
                                           const Vector<T, A> (&pull)[Vectors]) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size;
  T* weights[Vectors];
  V squares[Vectors];
  COVEY_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    weights[v] = packed_point<A>(step.panels, step.dims, unit + v * lanes);
    squares[v] = V(0);
  }
  Index j = 0;
  do {
    const V x(step.row[j]), next(step.next_row[j]);
    V w[Vectors];
    COVEY_UNROLL
    for (int v = 0; v < Vectors; ++v) w[v] = load<A>(weights[v] + j * panel_width<T>);
    COVEY_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      if constexpr (Moving) {
        w[v] = xsimd::fma(pull[v], x - w[v], w[v]);
        w[v].store_unaligned(weights[v] + j * panel_width<T>);
      }
      squares[v] = xsimd::fma(next - w[v], next - w[v], squares[v]);
    }
  } while (++j < step.dims);
  V least = squares[0];
  COVEY_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    squares[v].store_unaligned(step.pull + unit + v * lanes);
    least = xsimd::min(least, squares[v]);
  }
  return least;
}

/// Spares a strip the move if rounding would swallow it.
template <int Vectors, class T, class A>
XSIMD_INLINE Vector<T, A> online_strip(const OnlineStep<T>& step, Index unit) {
  using V = Vector<T, A>;
  V pull[Vectors], strongest(0);
  COVEY_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    pull[v] = load<A>(step.pull + unit + v * V::size);
    strongest = xsimd::max(strongest, pull[v]);
  }
  // At a tiny rate every pull is small, and many such steps must still add up.
  const T negligible =
      std::numeric_limits<T>::epsilon() * (step.rate < T(0.01) ? 100 * step.rate : 1);
  return xsimd::any(strongest > V(negligible)) ? move_and_measure<true>(step, unit, pull)
                                               : move_and_measure<false>(step, unit, pull);
}

/// Along one axis of the lattice, from place i on: a Gaussian's factors, or a bubble's squared
/// distances.
template <class T, class A>
XSIMD_INLINE Vector<T, A> profile(const OnlineStep<T>& step, Index i, T spacing, T middle,
                                  T period) {
  using V = Vector<T, A>;
  const V negligible(sizeof(T) == 4 ? -17 : -37);  // where a Gaussian is lost in rounding
  V gap = xsimd::abs(load<A>(step.counting + i) * V(spacing) - V(middle));
  gap = xsimd::min(gap, V(period) - gap);
  if (step.bubble) return gap * gap;
  const V exponent = gap * gap * V(T(-0.5) / (step.sigma * step.sigma));
  return xsimd::select(exponent < negligible, V(0), xsimd::exp(xsimd::max(exponent, negligible)));
}

template <class T, class A>
XSIMD_INLINE void fill_pulls(const OnlineStep<T>& step) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size;
  const Index rows = step.rows, cols = step.cols, row = Row(step.winner) / Row(cols);
  const T x = T(step.winner - row * cols) + T(row % 2) * step.shift;
  for (Index r = 0; r < rows; r += lanes)
    profile<T, A>(step, r, step.spacing, T(row) * step.spacing, step.height)
        .store_unaligned(step.down + r);
  const V rate(step.rate), reach(step.sigma * step.sigma * T(bubble_margin));
  // From the right, so that what spills past a row's end is overwritten.
  for (Index c = (cols - 1) / lanes * lanes; c >= 0; c -= lanes) {
    const V even = profile<T, A>(step, c, 1, x, step.width);
    const V odd = step.shift > 0 ? profile<T, A>(step, c, 1, x - step.shift, step.width) : even;
    const auto fill = [&](auto pull_of) COVEY_INLINE_LAMBDA {
      for (Index r = 0; r < rows; r += 2) {
        pull_of(even, V(step.down[r])).store_unaligned(step.pull + r * cols + c);
        if (r + 1 < rows)
          pull_of(odd, V(step.down[r + 1])).store_unaligned(step.pull + (r + 1) * cols + c);
      }
    };
    if (step.bubble)
      fill([&](V across, V down) { return xsimd::select(across + down <= reach, rate, V(0)); });
    else
      fill([&](V across, V down) { return across * rate * down; });
  }
}

template <class T, class A>
Index online_step(const OnlineStep<T>& given) {
  using V = Vector<T, A>;
  constexpr int vectors = 4;
  constexpr Index lanes = V::size, strip = vectors * lanes;
  const OnlineStep<T> step = given;  // a copy, which no store can change
  fill_pulls<T, A>(step);
  COVEY_UNROLL
  for (int v = 0; v < vectors; ++v) V(0).store_unaligned(step.pull + step.units + v * lanes);
  RunningMin<T, A> best;
  for (Index i = 0, strips = (step.units + strip - 1) / strip; i < strips; ++i) {
    const Index unit = (step.backwards ? strips - 1 - i : i) * strip;
    best.offer_in_any_order(step.units - unit > strip / 2
                                ? online_strip<vectors, T, A>(step, unit)
                                : online_strip<vectors / 2, T, A>(step, unit),
                            Lane<T>(unit));
  }
  return best.template first_in_strip<vectors>(step.pull);
}

template <class T, class A>
inline constexpr MapKernels<T> table<MapKernels<T>, A>{
    .online_step = online_step<T, A>,
};

}  // namespace covey::detail::simd
