// Compiled once per instruction set, with COVEY_KERNELS naming that build's function.
#include "covey/search/simd/table.hpp"
#include "dispatch.hpp"

namespace covey::bindings {

KernelTables COVEY_KERNELS() {
  return {&simd::table<float, xsimd::default_arch>, &simd::table<double, xsimd::default_arch>};
}

}  // namespace covey::bindings
