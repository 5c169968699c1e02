#pragma once

#include "covey/core/context.hpp"
#include "covey/kernels/kernels.hpp"

namespace covey::detail {

/// Each item's nearest one in another component, from one pass over the upper triangle of their
/// distances. Of several it is the first, provided that each worker offers its rows in order.
template <class T>
class NearestForeign {
 public:
  COVEY_NOINLINE NearestForeign(std::span<const Lane<T>> components, const Context& context)
      : components_(components),
        minima_(context.threads() + 1, {std::vector<T>(components.size(), infinity<T>),
                                        std::vector<Lane<T>>(components.size())}) {}

  /// The distances from item i to the items from `first` on.
  COVEY_NOINLINE void offer(int worker, Index i, Index first, std::span<const T> distances) {
    Minima &of_columns = minima_[worker], &of_rows = minima_.back();
    const auto least = kernels<LinkageKernels<T>>().relax({.distances = distances.data(),
                                                           .count = std::ssize(distances),
                                                           .row = Lane<T>(i),
                                                           .component = components_[i],
                                                           .components = &components_[first],
                                                           .best = &of_columns.distance[first],
                                                           .source = &of_columns.other[first]});
    if (least.value < of_rows.distance[i]) {
      of_rows.distance[i] = least.value;
      of_rows.other[i] = Lane<T>(first + least.index);
    }
  }

  COVEY_NOINLINE Least<T> of(Index i) const {
    std::pair<T, Lane<T>> nearest{infinity<T>, 0};
    for (const Minima& part : minima_)
      nearest = std::min(nearest, {part.distance[i], part.other[i]});
    return {.value = nearest.first, .index = nearest.second};
  }

 private:
  struct Minima {
    std::vector<T> distance;
    std::vector<Lane<T>> other;
  };

  std::span<const Lane<T>> components_;
  std::vector<Minima> minima_;  // those of the columns for each worker, and last those of the rows
};

}  // namespace covey::detail
