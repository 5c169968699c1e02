#pragma once

#include <tuple>

#include "covey/kernels/kernels.hpp"

namespace covey::detail {

template <class... T>
using TablesFor =
    std::tuple<const ScanKernels<T>*..., const PackKernels<T>*..., const ProductKernels<T>*...,
               const MetricKernels<T>*..., const SquareKernels<T>*..., const LinkageKernels<T>*...,
               const NearestKernels<T>*..., const AssignKernels<T>*..., const MapKernels<T>*...,
               const CountKernels*, const ScreenKernels*, const TreeKernels*>;

/// Every table of kernels, compiled for one instruction set.
struct KernelBuild {
  const char* instruction_set;
  TablesFor<float, double> tables;
};

extern const KernelBuild baseline_kernels, avx2_kernels, avx512_kernels;

/// Puts the best build to use that the CPU runs and COVEY_SIMD allows, and returns the name of its
/// instruction set. Call it before any kernel.
const char* choose_kernels();

}  // namespace covey::detail
