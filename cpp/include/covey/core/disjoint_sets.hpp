#pragma once

#include <utility>

#include "covey/core/matrix.hpp"

namespace covey::detail {

/// Union-find, with path halving and union by size.
class DisjointSets {
 public:
  explicit DisjointSets(Index n) : parent_(n, -1) {}

  Row find(Row item) {
    while (parent_[item] >= 0) {
      const Row parent = parent_[item], grandparent = parent_[parent];
      if (grandparent < 0) return parent;
      parent_[item] = grandparent;
      item = grandparent;
    }
    return item;
  }

  /// Joins two different roots and returns the root of the union.
  Row join(Row a, Row b) {
    COVEY_ASSERT(a != b && parent_[a] < 0 && parent_[b] < 0);
    if (size(a) < size(b)) std::swap(a, b);
    parent_[a] += parent_[b];
    parent_[b] = a;
    return a;
  }

  Row size(Row root) const { return -parent_[root]; }
  /// Asks memory for an item that will be looked up soon.
  void expect(Row item) const { prefetch(&parent_[item]); }

 private:
  Buffer<Row> parent_;  // a root holds minus the size of its set
};

}  // namespace covey::detail
