#pragma once

#include "covey/kernels/screen.hpp"
#include "covey/kernels/simd/assign.hpp"
#include "covey/kernels/simd/vector.hpp"

/// Rules centres out in float32, at twice the rate, so that float64 measures only the close calls.
namespace covey::detail::simd {

/// Writes the packet in the screen's units, as one panel. Returns its greatest squared length.
template <class A>
double code_rows(const Assignment<double>& job, const CodedCenters& screen) {
  using V = Vector<double, A>;
  constexpr Index lanes = V::size, width = packet_width<double>, vectors = width / lanes;
  const double* values = job.packet.values;
  const double* trail = static_cast<const double*>(job.packet.trail);
  const Index dims = job.dims;
  const V scale(screen.scale);
  V squares[vectors];
  COVEY_UNROLL
  for (V& square : squares) square = V(0);
  for (Index j = 0; j < dims; ++j) {
    read_ahead<A>(trail, j * width);
    read_ahead<A>(trail, j * width + panel_width<double>);
    double coded[width];
    COVEY_UNROLL
    for (Index v = 0; v < vectors; ++v) {
      const V x = (load<A>(packed_point<A>(values, dims, v * lanes) + j * panel_width<double>) -
                   V(screen.origin[j])) *
                  scale;
      squares[v] = xsimd::fma(x, x, squares[v]);
      x.store_unaligned(coded + v * lanes);
    }
    for (Index i = 0; i < width; ++i) screen.rows[j * width + i] = float(coded[i]);
  }
  COVEY_UNROLL
  for (Index v = 1; v < vectors; ++v) squares[0] = xsimd::max(squares[0], squares[v]);
  return xsimd::reduce_max(squares[0]);
}

/// Sets each candidate's gap: the least, over the rows, by which its score exceeds the row's best.
/// A score is half the squared distance, less what all centres have in common.
template <class A>
void find_gaps(const CodedCenters& screen, const Row* candidates, Index count, Index dims) {
  using V = Vector<float, A>;
  constexpr Index lanes = V::size, width = panel_width<float>, vectors = width / lanes;
  constexpr Index group = vectors == 1 ? 8 : vectors == 2 ? 6 : 2;
  const float* const rows = screen.rows;
  float* const scores = screen.scores;
  V best[vectors];
  COVEY_UNROLL
  for (V& score : best) score = V(infinity<float>);
  for (Index first = 0; first < count; first += group) {
    const float* centers[group];
    V sums[group][vectors];
    COVEY_UNROLL
    for (Index c = 0; c < group; ++c) {
      centers[c] = screen.centers + candidates[lesser<A>(first + c, count - 1)] * (dims + 1);
      COVEY_UNROLL
      for (V& sum : sums[c]) sum = V(centers[c][dims]);
    }
    Index j = 0;
    do {
      V x[vectors];
      COVEY_UNROLL
      for (Index v = 0; v < vectors; ++v) x[v] = load<A>(rows + j * width + v * lanes);
      COVEY_UNROLL
      for (Index c = 0; c < group; ++c) {
        COVEY_UNROLL
        for (Index v = 0; v < vectors; ++v)
          sums[c][v] = xsimd::fnma(x[v], V(centers[c][j]), sums[c][v]);
      }
    } while (++j < dims);
    COVEY_UNROLL
    for (Index c = 0; c < group; ++c) {
      COVEY_UNROLL
      for (Index v = 0; v < vectors; ++v) {
        sums[c][v].store_unaligned(scores + (first + c) * width + v * lanes);
        best[v] = xsimd::min(best[v], sums[c][v]);
      }
    }
  }
  for (Index first = 0; first < count; first += lanes)
    least_of_each<float, A>([&](Index i) COVEY_INLINE_LAMBDA {
      return least_excess(scores + lesser<A>(first + i, count - 1) * width, best);
    }).store_unaligned(scores + first);
}

template <class A>
Index reassign_screened(const Assignment<double>& job, const PacketBounds<double>& state,
                        Index count, const CodedCenters& screen) {
  using V = Vector<double, A>;
  const double longest = code_rows<A>(job, screen);
  // For rows this distant, float64's own rounding would decide between centres.
  if (!(longest < 1e12)) return reassign<double, A>(job, state, count);
  find_gaps<A>(screen, state.candidates, count, job.dims);

  // Twice what rounding can do to the difference of two scores.
  const double doubt = double(job.dims + 8) * 2 * std::numeric_limits<float>::epsilon() *
                       (xsimd::sqrt(V(longest)).get(0) + 1);
  const double unit = 2 / (screen.scale * screen.scale);
  Index close = 0, distant = 0;
  for (Index i = 0; i < count; ++i) {
    const Row center = state.candidates[i];
    // It goes on both lists and stays on one, which spares a branch that could not be foreseen.
    const double gap = screen.scores[i] - doubt;
    state.candidates[close] = center;
    screen.ruled_out[distant] = center;
    screen.gaps[distant] = gap * unit;
    distant += gap > 0;
    close += !(gap > 0);
  }
  const Index measured = reassign<double, A>(job, state, close);

  V farthest(0);
  for (Index i = 0; i < packet_width<double>; i += V::size)
    farthest = xsimd::max(farthest, load<A>(job.distances + i));
  const BoundOfGap<double, A> bound_of(farthest, job.dims);
  for (Index i = 0; i < distant; i += V::size)
    bound_of(load<A>(screen.gaps + i)).store_unaligned(screen.gaps + i);
  for (Index i = 0; i < distant; ++i) state.lower_bounds[screen.ruled_out[i]] = screen.gaps[i];
  return measured + distant / 2;
}

template <class A>
inline constexpr ScreenKernels table<ScreenKernels, A>{
    .reassign = reassign_screened<A>,
};

}  // namespace covey::detail::simd
