#pragma once

#include "covey/kernels/table.hpp"

/// Products of small matrices, in float64.
namespace covey::detail {

template <class T>
struct ProductKernels {
  /// out[j] = the least over i of vector[i] + matrix[i][j].
  void (*min_plus)(const T* vector, Index count, const T* matrix, Index stride, Index width,
                   T* out);
  /// Adds each row's outer product with itself to the first `width` columns of the lower triangle
  /// of `sum`. The rows of both are padded to `stride`, a whole number of packets.
  void (*add_outer_products)(const T* rows, Index count, Index dims, Index width, Index stride,
                             T* sum);
};

}  // namespace covey::detail
