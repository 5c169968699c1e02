#pragma once

#include "covey/kernels/table.hpp"

/// Transposes rows into panels. kernels/panels.hpp is the way to use it.
namespace covey::detail {

template <class T>
struct PackKernels {
  /// Takes panel_width rows.
  void (*pack)(const T* const* rows, Index dims, T* panel);
};

}  // namespace covey::detail
