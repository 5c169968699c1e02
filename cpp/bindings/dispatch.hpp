#pragma once

#include "covey/search/kernel_table.hpp"

namespace covey::bindings {

struct KernelTables {
  const KernelTable<float>* float32;
  const KernelTable<double>* float64;
};

KernelTables baseline_kernels();
KernelTables avx2_kernels();
KernelTables avx512_kernels();

/// Picks the best build that the CPU runs and COVEY_SIMD allows. Call it before any kernel.
void choose_kernels();

}  // namespace covey::bindings
