#pragma once

#include "covey/kernels/table.hpp"

/// One step of Kohonen's rule.
namespace covey::detail {

/// A bubble takes in units at its very edge, whatever the rounding of their squared distance.
inline constexpr double bubble_margin = 1.0001;

/// One step of Kohonen's rule on packed units, fused with the search for the next row's unit.
template <class T>
struct OnlineStep {
  T* panels;  // the padding lies so far off that it never wins
  Index units, dims;
  Index rows, cols;
  T shift, spacing;   // of the odd rows, and between rows
  T width, height;    // where the lattice wraps around; infinite if it does not
  const T* counting;  // 0, 1, 2 and so on
  T *down, *pull;     // scratch, per row and per unit
  Index winner;
  T rate, sigma;
  bool bubble;
  bool backwards;  // alternate, so that a step starts with what is still in the cache
  const T* row;
  const T* next_row;
};

template <class T>
struct MapKernels {
  /// Moves the units and returns the next row's best one. Every array is padded by four panels.
  Index (*online_step)(const OnlineStep<T>&);
};

}  // namespace covey::detail
