#pragma once

#include "covey/core/checks.hpp"
#include "covey/kernels/table.hpp"

/// Single passes over contiguous values.
namespace covey::detail {

template <class T>
struct ScanKernels {
  Extent<T> (*extent)(const T* values, Index count);
  /// The least of values[i] + penalties[i].
  Least<T> (*least)(const T* values, const T* penalties, Index count);
  double (*sum)(const T* values, Index count);
  T (*dot)(const T* a, const T* b, Index count);
  /// out = (values - origin) * scale, worked out in float64.
  void (*to_float32)(const T* values, const double* origin, double scale, Index count, float* out);
  /// sums += weight * (values - origin), in float64.
  void (*add_scaled)(const T* values, const double* origin, double weight, Index count,
                     double* sums);
};

}  // namespace covey::detail
