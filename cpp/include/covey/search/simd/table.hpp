#pragma once

// GCC warns about undefined operands inside its own AVX-512 intrinsics, and about xsimd's masks.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Woverflow"
#endif

#include "covey/search/simd/assign.hpp"
#include "covey/search/simd/online.hpp"
#include "covey/search/simd/scan.hpp"
#include "covey/search/simd/screen.hpp"
#include "covey/search/simd/tile.hpp"
#include "covey/search/simd/traverse.hpp"

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

namespace covey::simd {

template <class T, class A>
inline constexpr KernelTable<T> table{
    .instruction_set = std::is_base_of_v<xsimd::avx512f, A> ? "avx512"
                       : std::is_base_of_v<xsimd::avx2, A>  ? "avx2"
                                                            : "baseline",
    .pack = pack<T, A>,
    .tile = tile<T, A>,
    .add_outer_products = add_outer_products<T, A>,
    .extent = extent<T, A>,
    .least = least<T, A>,
    .relax = relax<T, A>,
    .sum = sum<T, A>,
    .dot = dot<T, A>,
    .to_float32 = to_float32<T, A>,
    .add_scaled = add_scaled<T, A>,
    .min_plus = min_plus<T, A>,
    .tally = tally<A>,
    .cheapest = cheapest<T, A>,
    .narrow = narrow<T, A>,
    .approach = approach<T, A>,
    .common_bits = common_bits<A>,
    .search_many = search_many<A>,
    .search_one = search_one<A>,
    .nearest = nearest<T, A>,
    .find_due = find_due<T, A>,
    .reassign = reassign<T, A>,
    .differences = differences<T, A>,
    .try_centers = try_centers<T, A>,
    .reassign_screened = reassign_screened<A>,
    .online_step = online_step<T, A>,
};

}  // namespace covey::simd
