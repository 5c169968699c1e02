#pragma once

#include <limits>
#include <utility>

#include "covey/kernels/assign.hpp"
#include "covey/kernels/simd/vector.hpp"

/// Nearest centres for a packet of rows, one row to a lane. Every routine here sums a distance in
/// the same order, so they all agree to the bit, and a tie goes to the lowest centre.
namespace covey::detail::simd {

/// Calls collect(position, first lane, two vectors of squared distances) for the centres
/// center_at(position), from `position` on in whole groups. Returns the position that it reached.
template <int Group, class T, class A, class CenterAt, class Collect>
XSIMD_INLINE Index measure_groups(Packet<T> packet, Index lane, Index dims, Index position,
                                  Index end, CenterAt center_at, Collect collect) {
  using V = Vector<T, A>;
  const T* rows[2] = {packed_point<A>(packet.values, dims, lane),
                      packed_point<A>(packet.values, dims, lane + V::size)};
  for (; position + Group <= end; position += Group) {
    const T* centers[Group];
    V squares[Group][2];
    COVEY_UNROLL
    for (int c = 0; c < Group; ++c) {
      centers[c] = center_at(position + c);
      squares[c][0] = V(0);
      squares[c][1] = V(0);
    }
    Index j = 0;
    do {
      const V x[2] = {load<A>(rows[0] + j * panel_width<T>), load<A>(rows[1] + j * panel_width<T>)};
      if (position == 0) {
        read_ahead<A>(static_cast<const T*>(packet.trail), j * packet_width<T>);
        read_ahead<A>(static_cast<const T*>(packet.trail), j * packet_width<T> + panel_width<T>);
      }
      COVEY_UNROLL
      for (int c = 0; c < Group; ++c) {
        const V y(centers[c][j]);
        COVEY_UNROLL
        for (int v = 0; v < 2; ++v) squares[c][v] = xsimd::fma(x[v] - y, x[v] - y, squares[c][v]);
      }
    } while (++j < dims);
    COVEY_UNROLL
    for (int c = 0; c < Group; ++c) collect(position + c, squares[c][0], squares[c][1]);
  }
  return position;
}

template <class T, class A, class CenterAt, class Collect>
XSIMD_INLINE void measure(Packet<T> packet, Index lane, Index dims, Index begin, Index end,
                          CenterAt center_at, Collect collect) {
  if constexpr (has_32_registers<A>)
    begin = measure_groups<8, T, A>(packet, lane, dims, begin, end, center_at, collect);
  begin = measure_groups<4, T, A>(packet, lane, dims, begin, end, center_at, collect);
  begin = measure_groups<2, T, A>(packet, lane, dims, begin, end, center_at, collect);
  measure_groups<1, T, A>(packet, lane, dims, begin, end, center_at, collect);
}

template <bool RunnersUp, class T, class A>
COVEY_NOINLINE void nearest_of_all(const Assignment<T>& job, Lane<T>* runners_up) {
  using V = Vector<T, A>;
  using I = Vector<Lane<T>, A>;
  constexpr Index lanes = V::size;
  const auto center_at = [centers = job.centers, dims = job.dims](Index c) {
    return centers + c * dims;
  };
  for (Index lane = 0; lane < packet_width<T>; lane += 2 * lanes) {
    RunningMin<T, A> best[2], second[2];
    measure<T, A>(job.packet, lane, job.dims, 0, job.k, center_at,
                  [&](Index c, V low, V high) COVEY_INLINE_LAMBDA {
                    COVEY_UNROLL
                    for (int v = 0; v < 2; ++v) {
                      const V square = v ? high : low;
                      if constexpr (RunnersUp) {
                        const auto wins = xsimd::batch_bool_cast<Lane<T>>(square < best[v].value);
                        second[v].offer(xsimd::max(square, best[v].value),
                                        xsimd::select(wins, best[v].index, I(Lane<T>(c))));
                      }
                      best[v].offer(square, Lane<T>(c));
                    }
                  });
    COVEY_UNROLL
    for (int v = 0; v < 2; ++v) {
      best[v].value.store_unaligned(job.distances + lane + v * lanes);
      best[v].index.store_unaligned(job.labels + lane + v * lanes);
      if constexpr (RunnersUp) second[v].index.store_unaligned(runners_up + lane + v * lanes);
    }
  }
}

template <class T, class A>
void nearest(const Assignment<T>& job, Lane<T>* runners_up) {
  if (runners_up)
    nearest_of_all<true, T, A>(job, runners_up);
  else
    nearest_of_all<false, T, A>(job, nullptr);
}

template <class T, class A>
void nearest_alone(const Assignment<T>& job) {
  nearest_of_all<false, T, A>(job, nullptr);
}

template <class T, class A>
inline constexpr NearestKernels<T> table<NearestKernels<T>, A>{.nearest = nearest<T, A>};

/// Scales a bound down by the rounding of the subtraction that made it.
template <class T>
inline constexpr T rounded_down = 1 - 4 * std::numeric_limits<T>::epsilon();

/// Appends to `list` the centres for whose vectors is_candidate(first centre) sets a lane.
template <class T, class A, class IsCandidate>
XSIMD_INLINE Index list_candidates(Index k, Row* list, Index count, IsCandidate is_candidate) {
  for (Index first = 0; first < k; first += 64) {
    std::uint64_t bits = 0;
    for (Index c = first; c < lesser<A>(k, first + 64); c += Vector<T, A>::size)
      bits |= is_candidate(c).mask() << (c - first);
    // Writing too many spares a branch for each, which could not be foreseen.
    Row* out = list + count;
    count += std::popcount(bits);
    for (; bits; out += candidate_padding) {
      COVEY_UNROLL
      for (Index i = 0; i < candidate_padding; ++i) {
        out[i] = Row(first + std::countr_zero(bits));
        bits &= bits - 1;
      }
    }
  }
  return count;
}

template <class T, class A>
Index find_candidates(const PacketBounds<T>& state, Index k) {
  using V = Vector<T, A>;
  T* const lower_bounds = state.lower_bounds;
  const T* const drifts = state.drift;
  typename V::batch_bool_type moved(false);
  const Index count =
      list_candidates<T, A>(k, state.candidates, 0, [&](Index c) COVEY_INLINE_LAMBDA {
        read_ahead<A>(lower_bounds, c);
        const V drift = load<A>(drifts + c);
        const V bound = load<A>(lower_bounds + c) * V(rounded_down<T>) - drift;
        bound.store_unaligned(lower_bounds + c);
        moved = moved | ((bound <= V(0)) & (drift > V(0)));
        return bound <= V(0);
      });
  return xsimd::any(moved) ? count : 0;
}

/// A computed distance is within this share of the true one: a rounding for each term of its sum,
/// and a few for the differences and the root.
template <class T, class A>
XSIMD_INLINE T rounding_of(Index dims) {
  return T(dims + 8) * std::numeric_limits<T>::epsilon();
}

/// Turns the least gap between a centre's squared distances and the rows' own into its lower bound.
/// sqrt(u * u + gap) - u falls as u grows, so the farthest row bounds every row's lower bound.
template <class T, class A>
class BoundOfGap {
  using V = Vector<T, A>;

 public:
  XSIMD_INLINE BoundOfGap(V own_squares, Index dims)
      : farthest_(xsimd::reduce_max(own_squares)),
        shrink_(1 - rounding_of<T, A>(dims)),
        reach_(xsimd::sqrt(farthest_) * V(1 + rounding_of<T, A>(dims))) {}

  XSIMD_INLINE V operator()(V gaps) const {
    return xsimd::sqrt(farthest_ + gaps) * shrink_ - reach_;
  }

 private:
  const V farthest_, shrink_, reach_;
};

/// Lane by lane, the least by which a packet's values exceed their floors.
template <class T, class A, std::size_t Vectors>
XSIMD_INLINE Vector<T, A> least_excess(const T* values, const Vector<T, A> (&floors)[Vectors]) {
  Vector<T, A> least = load<A>(values) - floors[0];
  COVEY_UNROLL
  for (std::size_t v = 1; v < Vectors; ++v)
    least = xsimd::min(least, load<A>(values + v * Vector<T, A>::size) - floors[v]);
  return least;
}

/// Sets the lower bound of the `count` candidates from the squared distances just measured.
template <class T, class A, std::size_t Vectors>
XSIMD_INLINE void renew_bounds(const PacketBounds<T>& state, Index count,
                               const RunningMin<T, A> (&best)[Vectors], Index dims) {
  using V = Vector<T, A>;
  T* const squares = state.scratch;
  V own[Vectors], farthest(0);
  COVEY_UNROLL
  for (std::size_t v = 0; v < Vectors; ++v) {
    own[v] = best[v].value;
    farthest = xsimd::max(farthest, own[v]);
  }
  const BoundOfGap<T, A> bound_of(farthest, dims);
  for (Index first = 0; first < count; first += V::size) {
    const V gaps = least_of_each<T, A>([&](Index i) COVEY_INLINE_LAMBDA {
      return least_excess(squares + lesser<A>(first + i, count - 1) * packet_width<T>, own);
    });
    bound_of(gaps).store_unaligned(squares + first);
  }
  for (Index i = 0; i < count; ++i) state.lower_bounds[state.candidates[i]] = squares[i];
}

template <class T, class A>
COVEY_NOINLINE Index reassign(const Assignment<T>& job, const PacketBounds<T>& state, Index count) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size, width = packet_width<T>, vectors = width / lanes;
  T *const lower_bounds = state.lower_bounds, *const squares = state.scratch;
  Row* const candidates = state.candidates;
  const T rounding = rounding_of<T, A>(job.dims);

  RunningMin<T, A> best[vectors];
  const auto measure_candidates = [&](Index begin, Index end) {
    const auto center_at = [candidates, centers = job.centers, dims = job.dims](Index i) {
      return centers + candidates[i] * dims;
    };
    for (Index v = 0; v < vectors; v += 2) {
      RunningMin<T, A> least[2];
      measure<T, A>(job.packet, v * lanes, job.dims, begin, end, center_at,
                    [&, candidates = candidates, out = squares + v * lanes](Index i, V low, V high)
                        COVEY_INLINE_LAMBDA {
                          least[0].offer(low, candidates[i]);
                          least[1].offer(high, candidates[i]);
                          low.store_unaligned(out + i * width);
                          high.store_unaligned(out + i * width + lanes);
                        });
      best[v].offer_in_any_order(least[0].value, least[0].index);
      best[v + 1].offer_in_any_order(least[1].value, least[1].index);
    }
  };
  measure_candidates(0, count);

  if (count < job.k) {
    V growths(-infinity<T>);
    COVEY_UNROLL
    for (Index v = 0; v < vectors; ++v)
      growths = xsimd::max(growths, xsimd::sqrt(best[v].value) * V(1 + rounding) -
                                        xsimd::sqrt(load<A>(job.distances + v * lanes)));
    const V growth(xsimd::reduce_max(growths));
    const Index first_count = count;
    count = list_candidates<T, A>(job.k, candidates, count, [&](Index c) COVEY_INLINE_LAMBDA {
      const V before = load<A>(lower_bounds + c);
      (before - growth).store_unaligned(lower_bounds + c);
      return (before > V(0)) & (before <= growth);
    });
    if (count > first_count) measure_candidates(first_count, count);
  }

  COVEY_UNROLL
  for (Index v = 0; v < vectors; ++v) {
    best[v].value.store_unaligned(job.distances + v * lanes);
    best[v].index.store_unaligned(job.labels + v * lanes);
  }
  renew_bounds(state, count, best, job.dims);
  return count;
}

template <class T, class A>
std::uint32_t differences(const Lane<T>* labels, const Lane<T>* others) {
  std::uint64_t bits = 0;
  COVEY_UNROLL
  for (Index i = 0; i < packet_width<T>; i += Vector<T, A>::size)
    bits |= xsimd::batch_bool_cast<T>(load<A>(labels + i) != load<A>(others + i)).mask() << i;
  return std::uint32_t(bits);
}

template <class T, class A>
void try_centers(const T* packets, Index packet_count, const T* centers, Index count, Index dims,
                 const T* weights, T* distances, double* errors) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size, width = packet_width<T>;
  const auto center_at = [=](Index c) { return centers + c * dims; };
  V sums[max_candidates + 1];
  for (Index c = 0; c < count; ++c) sums[c] = V(0);
  for (Index row = 0; row < packet_count * width; row += 2 * lanes) {
    V own[2] = {load<A>(distances + row), load<A>(distances + row + lanes)};
    const T* packet = packets + row / width * width * dims;
    const V weight[2] = {weights ? load<A>(weights + row) : V(1),
                         weights ? load<A>(weights + row + lanes) : V(1)};
    measure<T, A>(Packet<T>{.values = packet, .trail = packet}, row % width, dims, 0, count,
                  center_at, [&](Index c, V low, V high) COVEY_INLINE_LAMBDA {
                    low = xsimd::min(low, own[0]);
                    high = xsimd::min(high, own[1]);
                    if (c == 0) {
                      own[0] = low;
                      own[1] = high;
                    }
                    sums[c] += xsimd::fma(low, weight[0], high * weight[1]);
                  });
    own[0].store_unaligned(distances + row);
    own[1].store_unaligned(distances + row + lanes);
  }
  for (Index c = 0; c < count; ++c) errors[c] = xsimd::reduce_add(sums[c]);
}

template <class T, class A>
inline constexpr AssignKernels<T> table<AssignKernels<T>, A>{
    .nearest = nearest_alone<T, A>,
    .find_candidates = find_candidates<T, A>,
    .reassign = reassign<T, A>,
    .differences = differences<T, A>,
    .try_centers = try_centers<T, A>,
};

}  // namespace covey::detail::simd
