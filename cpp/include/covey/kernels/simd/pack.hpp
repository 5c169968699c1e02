#pragma once

#include "covey/kernels/pack.hpp"
#include "covey/kernels/simd/vector.hpp"

/// Transposes rows into panels.
namespace covey::detail::simd {

/// xsimd's own goes through memory at 512 bits.
template <class T, class A, std::size_t Side>
XSIMD_INLINE void transpose(Vector<T, A> (&block)[Side]) {
  if constexpr (std::is_base_of_v<xsimd::avx512f, A>) {
    COVEY_UNROLL
    for (int round = 0; round < (Side == 16 ? 4 : 3); ++round) {
      Vector<T, A> next[Side];
      COVEY_UNROLL
      for (std::size_t i = 0; i < Side / 2; ++i) {
        next[i] = unzip<0>(block[2 * i], block[2 * i + 1]);
        next[i + Side / 2] = unzip<1>(block[2 * i], block[2 * i + 1]);
      }
      COVEY_UNROLL
      for (std::size_t i = 0; i < Side; ++i) block[i] = next[i];
    }
  } else {
    xsimd::transpose(block, block + Side);
  }
}

/// Packs in square blocks as wide as a vector of B. There must be that many dimensions.
template <class B, class T, class A>
XSIMD_INLINE void pack_blocks(const T* const* rows, Index dims, T* panel) {
  constexpr Index side = Vector<T, B>::size, width = panel_width<T>;
  for (Index next = 0; next < dims; next += side) {
    const Index j = lesser<A>(next, dims - side);
    for (Index i = 0; i < width; i += side) {
      Vector<T, B> block[side];
      COVEY_UNROLL
      for (Index r = 0; r < side; ++r) {
        read_ahead<A>(rows[i + r], j);
        block[r] = load<B>(rows[i + r] + j);
      }
      transpose(block);
      COVEY_UNROLL
      for (Index r = 0; r < side; ++r) block[r].store_unaligned(panel + (j + r) * width + i);
    }
  }
}

template <class T, class A>
void pack(const T* const* rows, Index dims, T* panel) {
  using Narrow = std::conditional_t<std::is_base_of_v<xsimd::avx512f, A>, xsimd::avx2, A>;
  if (dims >= Index(Vector<T, A>::size)) return pack_blocks<A, T, A>(rows, dims, panel);
  if (dims >= Index(Vector<T, Narrow>::size)) return pack_blocks<Narrow, T, A>(rows, dims, panel);
  for (Index j = 0; j < dims; ++j) {
    COVEY_UNROLL
    for (Index i = 0; i < panel_width<T>; ++i) panel[j * panel_width<T> + i] = rows[i][j];
  }
}

template <class T, class A>
inline constexpr PackKernels<T> table<PackKernels<T>, A>{
    .pack = pack<T, A>,
};

}  // namespace covey::detail::simd
