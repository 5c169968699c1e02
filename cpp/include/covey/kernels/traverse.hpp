#pragma once

#include "covey/kernels/tree_view.hpp"

/// Nearest-neighbour searches down the kd-tree.
namespace covey::detail {

struct TreeKernels {
  /// The nearest eligible point to each of the ascending `slots`. A search may stop once nothing
  /// below its cap can be left. `scratch` holds a packet and two more points.
  void (*search_many)(const TreeView&, Eligible, const Row* slots, const double* caps, Index count,
                      double* scratch, Neighbour* out);
  /// The nearest point with a lower tag to the one in `slot`, whose coordinates are `point`.
  Neighbour (*search_one)(const TreeView&, Row slot, const double* point, Reprice);
};

}  // namespace covey::detail
