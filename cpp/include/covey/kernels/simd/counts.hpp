#pragma once

#include "covey/kernels/counts.hpp"
#include "covey/kernels/simd/vector.hpp"

/// Whole-number work on categories.
namespace covey::detail::simd {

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

template <class A>
void common_bits(const std::uint64_t* bits, const std::uint64_t* others, Index count, Index words,
                 Index* out) {
  for (Index i = 0; i < count; ++i) {
    Index both = 0;
    for (Index w = 0; w < words; ++w) both += std::popcount(bits[w] & others[i * words + w]);
    out[i] = both;
  }
}

template <class A>
inline constexpr CountKernels table<CountKernels, A>{
    .tally = tally<A>,
    .common_bits = common_bits<A>,
};

}  // namespace covey::detail::simd
