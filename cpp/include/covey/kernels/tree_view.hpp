#pragma once

#include "covey/kernels/table.hpp"

/// The kd-tree as its searches see it.
namespace covey::detail {

/// From this dimension on, cuts and bounds along the axes no longer tell clusters apart.
inline constexpr Index oblique_from = 16;

struct TreeNode {
  Row left = 0;  // odd, and the right child follows it; 0 for a leaf
  Row parent;
  Row begin, end;  // the slots below this node
  double low_tag = 0, high_tag = 0;
  double inverse_size = 0;  // the largest below this node
};

/// Empty slots lie at infinity. A pair's cost is its squared distance or, if the tree has inverse
/// sizes, Ward's: that over the sum of the pair's inverse sizes.
struct TreeView {
  const TreeNode* nodes;
  const Row* leaves;  // by panel
  const double* boxes;
  const double* panels;
  const double* tags;
  const double* inverse_sizes;
  Index dims;
};

/// Which points a search considers, by their tag beside the query's.
enum class Eligible { other_tags, lower_tags };

struct Neighbour {
  double cost;
  Row slot;      // -1 if none was met
  double floor;  // no eligible point costs less; equals `cost` unless a cap cut the search short
};

/// Replaces a cost by a dearer one that only the caller can work out.
struct Reprice {
  double (*call)(void* state, Row slot) = nullptr;
  void* state = nullptr;
};

}  // namespace covey::detail
