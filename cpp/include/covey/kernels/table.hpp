#pragma once

#include <cstdint>
#include <type_traits>

#include "covey/core/matrix.hpp"

// A program that defines COVEY_RUNTIME_DISPATCH, as the Python module does, compiles the kernels
// apart, once for each instruction set. Any other gets them with these headers.
#if !defined(COVEY_RUNTIME_DISPATCH) && !defined(COVEY_COMPILE_KERNELS)
#define COVEY_COMPILE_KERNELS
#endif

#ifdef COVEY_COMPILE_KERNELS
#include "covey/kernels/simd/xsimd.hpp"
#endif

/// The algorithms reach SIMD code only through tables of function pointers, one for each family of
/// kernels. A program compiles only the tables that it uses.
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

#ifdef COVEY_RUNTIME_DISPATCH
/// The program sets this before it calls covey.
template <class Table>
inline const Table* dispatched = nullptr;
#endif

template <class Table>
const Table& kernels() {
#ifdef COVEY_RUNTIME_DISPATCH
  return *dispatched<Table>;
#else
  return simd::table<Table, xsimd::default_arch>;
#endif
}

}  // namespace covey::detail
