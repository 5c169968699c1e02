#pragma once

#include "covey/kernels/simd/vector.hpp"

/// Cost policies: what a pair of points costs, from its squared distance and their inverse sizes.
/// A cost must rise with the square and fall with the inverse sizes, so that a box's distance and
/// its largest inverse size bound the costs inside it. V is a vector or a double.
namespace covey::detail::simd {

template <class A>
struct SquaredDistance {
  static constexpr bool uses_sizes = false;

  template <class V>
  static XSIMD_INLINE V of(V square, V, V) {
    return square;
  }

  /// The squared distance at which a pair has this cost.
  template <class V>
  static XSIMD_INLINE V square_at(V cost, V, V) {
    return cost;
  }
};

/// The error that merging two clusters adds.
template <class A>
struct WardCost {
  static constexpr bool uses_sizes = true;

  template <class V>
  static XSIMD_INLINE V of(V square, V own, V other) {
    return square / (own + other);
  }

  template <class V>
  static XSIMD_INLINE V square_at(V cost, V own, V other) {
    return cost * (own + other);
  }
};

}  // namespace covey::detail::simd
