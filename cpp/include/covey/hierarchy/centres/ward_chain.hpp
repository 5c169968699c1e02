#pragma once

#include <cmath>

#include "covey/hierarchy/merges.hpp"
#include "covey/kernels/kernels.hpp"
#include "covey/kernels/panels.hpp"

namespace covey::detail {

/// Ward's method by the nearest-neighbour chain, with a plain scan for each search. That is
/// quadratic, and on small data quicker than setting up anything cleverer. The merges come
/// unsorted.
COVEY_NOINLINE inline Merges ward_by_chain(MatrixView<double> points, Weights weights,
                                           const Context& context) {
  struct Cluster {
    Row item;
    double weight, height;
  };
  struct Link {
    Index slot;
    double cost;  // to the link before
  };
  const Index d = points.cols;
  Index live = points.rows;  // the clusters fill the first slots
  Panels<double> means(points, context);
  Buffer<double> inverse_sizes(round_up(live, packet_width<double>), 1),
      scratch(inverse_sizes.size());
  std::vector<Cluster> clusters(live);
  for (Row i = 0; i < live; ++i) {
    clusters[i] = {.item = i, .weight = weights[i], .height = 0};
    inverse_sizes[i] = 1 / weights[i];
  }
  for (Index slot = live; slot < std::ssize(inverse_sizes); ++slot)
    means.at(slot, 0) = infinity<double>;

  const auto cheapest = kernels<LinkageKernels<double>>().cheapest;
  Merges merges;
  merges.reserve(live);
  for (std::vector<Link> chain; live > 1;) {
    if (chain.empty()) chain.push_back({.slot = 0, .cost = infinity<double>});
    const Link tip = chain.back();
    const Least<double> next =
        cheapest(means.data(), inverse_sizes.data(), live, d, tip.slot, scratch.data());
    if (next.value < tip.cost) {
      chain.push_back({.slot = next.index, .cost = next.value});
      continue;
    }
    COVEY_ASSERT(chain.size() >= 2);
    const Index other = chain[chain.size() - 2].slot, kept = std::min(tip.slot, other),
                gone = std::max(tip.slot, other);
    Cluster& joined = clusters[kept];
    joined.height = std::max({std::sqrt(2 * tip.cost), joined.height, clusters[gone].height});
    merges.push_back({.a = joined.item, .b = clusters[gone].item, .height = joined.height});
    joined.weight += clusters[gone].weight;
    inverse_sizes[kept] = 1 / joined.weight;
    const double share = clusters[gone].weight * inverse_sizes[kept];
    --live;
    for (Index j = 0; j < d; ++j) {
      means.at(kept, j) += share * (means.at(gone, j) - means.at(kept, j));
      means.at(gone, j) = means.at(live, j);
    }
    means.at(live, 0) = infinity<double>;
    clusters[gone] = clusters[live];
    inverse_sizes[gone] = inverse_sizes[live];
    chain.erase(
        std::ranges::find_if(
            chain, [&](const Link& link) { return link.slot == kept || link.slot == gone; }),
        chain.end());
    for (Link& link : chain) link.slot = link.slot == live ? gone : link.slot;
  }
  return merges;
}

}  // namespace covey::detail
