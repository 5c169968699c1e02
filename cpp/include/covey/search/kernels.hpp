#pragma once

#include "covey/search/kernel_table.hpp"

#ifndef COVEY_RUNTIME_DISPATCH
#include "covey/search/simd/table.hpp"
#endif

namespace covey {

/// The kernels for the instruction set being compiled for. A program that defines
/// COVEY_RUNTIME_DISPATCH, as the Python module does, supplies this function itself.
#ifdef COVEY_RUNTIME_DISPATCH
template <Real T>
const KernelTable<T>& kernels();
#else
template <Real T>
const KernelTable<T>& kernels() {
  return simd::table<T, xsimd::default_arch>;
}
#endif

}  // namespace covey
