#pragma once

#include <bit>
#include <type_traits>

#include "covey/kernels/simd/xsimd.hpp"
#include "covey/kernels/table.hpp"

// Accumulator arrays stay in registers only if their loops are unrolled and inlined, at -O2 as
// well.
#ifdef __GNUC__
#define COVEY_UNROLL _Pragma("GCC unroll 16")
#define COVEY_INLINE_LAMBDA __attribute__((always_inline))
#else
#define COVEY_UNROLL
#define COVEY_INLINE_LAMBDA
#endif

/// Everything in this namespace is a template on the architecture and calls nothing that is not,
/// so the linker never has two builds of one symbol to choose from.
namespace covey::detail::simd {

template <class T, class A>
using Vector = xsimd::batch<T, A>;

template <class A>
inline constexpr bool has_32_registers =
    std::is_base_of_v<xsimd::avx512f, A> || std::is_base_of_v<xsimd::neon64, A>;

template <class A>
inline constexpr const char* instruction_set = std::is_base_of_v<xsimd::avx512f, A> ? "avx512"
                                               : std::is_base_of_v<xsimd::avx2, A>  ? "avx2"
                                                                                    : "baseline";

template <class A, class T>
XSIMD_INLINE Vector<T, A> load(const T* values) {
  return Vector<T, A>::load_unaligned(values);
}

/// std::min would be one symbol for all instruction sets.
template <class A>
XSIMD_INLINE Index lesser(Index a, Index b) {
  return a < b ? a : b;
}

/// Asks for memory well ahead of a streaming read: the hardware stops looking at every page's end.
template <class A, class T>
XSIMD_INLINE void read_ahead([[maybe_unused]] const T* values, [[maybe_unused]] Index i = 0) {
#ifdef __GNUC__
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(values) +
                                                   i * sizeof(T) + 4096));
#endif
}

template <unsigned Parity>
struct EverySecond {
  static constexpr unsigned get(std::size_t i, std::size_t) { return unsigned(2 * i + Parity); }
};

/// The even or the odd lanes of a, then those of b.
template <unsigned Parity, class T, class A>
XSIMD_INLINE Vector<T, A> unzip(Vector<T, A> a, Vector<T, A> b) {
  return xsimd::shuffle(
      a, b, xsimd::make_batch_constant<std::make_unsigned_t<Lane<T>>, EverySecond<Parity>, A>());
}

/// Lane i is the least lane of vector_at(i), for less than it costs to reduce them one by one.
template <class T, class A, Index Count = Vector<T, A>::size, class VectorAt>
XSIMD_INLINE Vector<T, A> least_of_each(VectorAt vector_at, Index first = 0) {
  if constexpr (Count == 1) {
    return vector_at(first);
  } else {
    const auto a = least_of_each<T, A, Count / 2>(vector_at, first),
               b = least_of_each<T, A, Count / 2>(vector_at, first + Count / 2);
    return xsimd::min(unzip<0>(a, b), unzip<1>(a, b));
  }
}

/// The first coordinate of packed point i; the next ones follow a panel's width apart.
template <class A, class T>
XSIMD_INLINE T* packed_point(T* panels, Index dims, Index i) {
  constexpr std::size_t width = panel_width<T>;
  return panels + std::size_t(i) / width * width * dims + std::size_t(i) % width;
}

/// Per lane, the least value seen and the index that came with it first.
template <class T, class A>
struct RunningMin {
  using V = Vector<T, A>;
  using I = Vector<Lane<T>, A>;
  V value = V(infinity<T>);
  I index = I(0);

  XSIMD_INLINE void offer(V candidate, I at) {
    index = xsimd::select(xsimd::batch_bool_cast<Lane<T>>(candidate < value), at, index);
    value = xsimd::min(candidate, value);
  }

  XSIMD_INLINE void offer_in_any_order(V candidate, I at) {
    index = xsimd::select(xsimd::batch_bool_cast<Lane<T>>(candidate == value),
                          xsimd::min(at, index), index);
    offer(candidate, at);
  }

  /// The index of the first least of `values`, when the least of each strip of them was offered
  /// with the strip's start.
  template <int Vectors>
  XSIMD_INLINE Index first_in_strip(const T* values) const {
    const auto [least, start] = across_lanes<0>();
    std::uint64_t ties = 0;
    COVEY_UNROLL
    for (int v = 0; v < Vectors; ++v)
      ties |= (load<A>(values + start + v * V::size) == V(least)).mask() << v * V::size;
    return start + std::countr_zero(ties);
  }

  /// Over all lanes, when lane i was offered its index less i * Step.
  template <int Step = 1>
  XSIMD_INLINE Least<T> across_lanes() const {
    const T least = xsimd::reduce_min(value);
    Lane<T> starts[V::size];
    index.store_unaligned(starts);
    Index first = max_rows;
    for (auto ties = (value == V(least)).mask(); ties; ties &= ties - 1)
      first = lesser<A>(first, starts[std::countr_zero(ties)] + Step * std::countr_zero(ties));
    return {least, first};
  }
};

}  // namespace covey::detail::simd
