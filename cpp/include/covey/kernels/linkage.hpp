#pragma once

#include "covey/kernels/table.hpp"

/// The scans of the tree algorithms.
namespace covey::detail {

/// One row of distances, offered to the running minima of the columns in other components.
template <class T>
struct Relaxation {
  const T* distances;
  Index count;
  Lane<T> row, component;
  const Lane<T>* components;
  T* best;
  Lane<T>* source;
};

/// The items outside a growing tree, which has just reached one more. The arrays are padded to four
/// panels, with items that lie at infinity.
template <class T>
struct Frontier {
  Index count;
  Lane<T> reached;
  T* gaps;  // from each to its nearest in the tree
  Lane<T>* sources;
};

template <class T>
struct LinkageKernels {
  /// Also returns the row's own nearest column in another component.
  Least<T> (*relax)(const Relaxation<T>&);
  /// Lowers the gaps to these distances from the item just reached. Returns the least gap's slot.
  Index (*narrow)(const Frontier<T>&, const T* distances);
  /// The same, with squared Euclidean distances from a point to packed ones.
  Index (*approach)(const Frontier<T>&, const T* point, const T* panels, Index dims);
  /// The packed point with the least Ward cost to point `self`. Padding, up to a whole packet, lies
  /// at infinity.
  Least<T> (*cheapest)(const T* panels, const T* inverse_sizes, Index count, Index dims, Index self,
                       T* scratch);
};

}  // namespace covey::detail
