#pragma once

#include <bit>
#include <cstdint>

#include "covey/core/context.hpp"
#include "covey/core/disjoint_sets.hpp"
#include "covey/hierarchy/dendrogram.hpp"

namespace covey::detail {

/// Joins the cluster that holds item a with the one that holds item b.
struct Merge {
  Row a, b;
  double height;
};

using Merges = Buffer<Merge>;

COVEY_NOINLINE inline void sort_by_comparison(std::span<Merge> merges) {
  std::stable_sort(merges.begin(), merges.end(),
                   [](const Merge& x, const Merge& y) { return x.height < y.height; });
}

/// A stable sort: by radix on the leading bits of the heights, then by comparison among equals.
COVEY_NOINLINE inline void sort_by_height(Merges& merges, const Context& context) {
  if (merges.size() < 2048) return sort_by_comparison(merges);
  constexpr int digit_bits = 11, ignored_bits = 63 - 3 * digit_bits;
  const auto key = [](const Merge& merge) {
    return std::bit_cast<std::uint64_t>(merge.height + 0.0) >> ignored_bits;
  };
  Merges sorted(merges.size());
  for (int shift = 0; shift < 3 * digit_bits; shift += digit_bits) {
    const auto digit = [&](const Merge& merge) {
      return (key(merge) >> shift) & ((1 << digit_bits) - 1);
    };
    std::vector<Row> starts(1 << digit_bits);
    for (const Merge& merge : merges) ++starts[digit(merge)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    for (const Merge& merge : merges) {
      Row& next = starts[digit(merge)];
      sorted[next] = merge;
      ++next;
    }
    merges.swap(sorted);
    context.poll();
  }
  for (auto first = merges.begin(), last = first; first != merges.end(); first = last) {
    last = std::find_if(first + 1, merges.end(),
                        [&](const Merge& merge) { return key(merge) != key(*first); });
    if (last - first > 16) {
      sort_by_comparison({first, last});
      continue;
    }
    for (auto next = first + 1; next < last; ++next)  // insertion, which allocates nothing
      for (auto place = next; place > first && place->height < place[-1].height; --place)
        std::swap(*place, place[-1]);
  }
}

/// Numbers the nodes that the merges make, in the order given.
COVEY_NOINLINE inline Dendrogram to_dendrogram(const Merges& merges) {
  const Index n = std::ssize(merges) + 1;
  auto linkage = Matrix<double>::uninitialized(n - 1, 4);
  DisjointSets sets(n);
  std::vector<Row> node_of = all_rows(n);
  for (Index i = 0; i < n - 1; ++i) {
    if (i + 16 < n - 1) {
      sets.expect(merges[i + 16].a);
      sets.expect(merges[i + 16].b);
    }
    if (i + 8 < n - 1) prefetch(&node_of[merges[i + 8].a]), prefetch(&node_of[merges[i + 8].b]);
    const Row a = sets.find(merges[i].a), b = sets.find(merges[i].b), root = sets.join(a, b);
    double* row = linkage.row(i);
    row[0] = std::min(node_of[a], node_of[b]);
    row[1] = std::max(node_of[a], node_of[b]);
    row[2] = merges[i].height;
    row[3] = sets.size(root);
    node_of[root] = Row(n + i);
  }
  return {.linkage = std::move(linkage)};
}

}  // namespace covey::detail
