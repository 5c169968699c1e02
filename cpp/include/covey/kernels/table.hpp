#pragma once

#include <cstdint>
#include <type_traits>

#include "covey/core/matrix.hpp"

/// What the tables of kernels have in common.
namespace covey::detail {

/// A panel holds this many points, dimension-major: one cache line per coordinate.
template <class T>
inline constexpr Index panel_width = 64 / sizeof(T);

/// A packet is two panels of rows that are searched for together.
template <class T>
inline constexpr Index packet_width = 2 * panel_width<T>;

/// An integer as wide as T, so that both fill the same lanes.
template <class T>
using Lane = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

template <class T>
struct Least {
  T value;
  Index index;  // the first with that value
};

namespace simd {

/// A table filled in for the architecture A. Each family's SIMD header specializes it.
template <class Table, class A>
inline constexpr std::nullptr_t table{};

}  // namespace simd

}  // namespace covey::detail
