#pragma once

#include "covey/kernels/assign.hpp"
#include "covey/kernels/counts.hpp"
#include "covey/kernels/linkage.hpp"
#include "covey/kernels/online.hpp"
#include "covey/kernels/pack.hpp"
#include "covey/kernels/products.hpp"
#include "covey/kernels/scan.hpp"
#include "covey/kernels/screen.hpp"
#include "covey/kernels/tile.hpp"
#include "covey/kernels/traverse.hpp"

// A program that defines COVEY_RUNTIME_DISPATCH, as the Python module does, compiles the kernels
// apart, once for each instruction set. Any other gets them with these headers.
#if !defined(COVEY_RUNTIME_DISPATCH) || defined(COVEY_COMPILE_KERNELS)
#include "covey/kernels/simd/assign.hpp"
#include "covey/kernels/simd/counts.hpp"
#include "covey/kernels/simd/linkage.hpp"
#include "covey/kernels/simd/online.hpp"
#include "covey/kernels/simd/pack.hpp"
#include "covey/kernels/simd/products.hpp"
#include "covey/kernels/simd/scan.hpp"
#include "covey/kernels/simd/screen.hpp"
#include "covey/kernels/simd/tile.hpp"
#include "covey/kernels/simd/traverse.hpp"
#endif

/// The algorithms reach SIMD code only through tables of function pointers, one for each family of
/// kernels. A program compiles only the tables that it uses.
namespace covey::detail {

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
