#pragma once

#include <cmath>

#include "covey/distance/distances.hpp"
#include "covey/hierarchy/merges.hpp"
#include "covey/search/kd_tree.hpp"

/// Minimum spanning trees by Borůvka's rounds: every component takes its shortest way out.
namespace covey::detail {

class Forest {
 public:
  Merges edges;

  explicit Forest(Index n) : exits_(n, no_exit) { edges.reserve(n); }

  Index size() const { return std::ssize(exits_); }
  double shortest_exit(Index component) const { return exits_[component].height; }

  void offer(Index component, const Merge& edge) {
    if (edge.height < exits_[component].height) exits_[component] = edge;
  }

  /// Takes every component's shortest exit and returns the components' new numbers. Exits can only
  /// form a cycle if they tie, and then any one of them may go.
  template <class ComponentOf>
  Buffer<Row> grow(ComponentOf component_of) {
    DisjointSets sets(size());
    for (Row c = 0; c < size(); ++c) {
      const Row a = sets.find(c), b = sets.find(Row(component_of(exits_[c].b)));
      if (a != b) sets.join(a, b), edges.push_back(exits_[c]);
    }
    Buffer<Row> renumbered(size(), -1);
    Row count = 0;
    for (Row c = 0; c < size(); ++c) {
      Row& number = renumbered[sets.find(c)];
      if (number < 0) number = count++;
      renumbered[c] = number;
    }
    exits_.assign(count, no_exit);
    return renumbered;
  }

 private:
  static constexpr Merge no_exit{0, 0, infinity<double>};
  Merges exits_;
};

/// On the kd-tree. The heights are squared Euclidean distances.
inline Merges spanning_tree(MatrixView<double> points, const Context& context) {
  KdTree tree(points, context);
  const std::vector<Row> slots = tree.filled_slots();
  Buffer<double>& component = tree.tags;
  for (Index i = 0; i < points.rows; ++i) component[slots[i]] = double(i);
  // Components only grow, so a point's floor holds for good and its neighbour until it joins.
  Buffer<Neighbour> known(tree.slot_count(), Neighbour{0, -1, 0});
  Forest forest(points.rows);
  const auto cap = [&](Row slot) { return forest.shortest_exit(Index(component[slot])); };
  const auto offer = [&](std::span<const Row> from) {
    for (const Row slot : from)
      if (known[slot].slot >= 0)
        forest.offer(Index(component[slot]), {slot, known[slot].slot, known[slot].cost});
  };
  Buffer<Row> queries(points.rows);
  const auto search_where = [&](std::span<const Row> from, Index run, Index stride) {
    Index count = 0;
    for (Index first = 0; first < std::ssize(from); first += stride)
      for (const Row slot : from.subspan(first, std::min(run, std::ssize(from) - first)))
        queries[count] = slot, count += known[slot].floor < cap(slot);
    const auto found = [&](Row slot, const Neighbour& neighbour) {
      known[slot] = {neighbour.cost, neighbour.slot, std::max(neighbour.floor, known[slot].floor)};
    };
    tree.search(std::span(queries).first(count), Eligible::other_tags, cap, found, context);
    offer(std::span(queries).first(count));
  };

  for (Index round = 0; forest.size() > 1; ++round) {
    context.report(round, round + std::bit_width(std::size_t(forest.size())) / 2 + 1);
    tree.refresh(context);
    offer(slots);
    // A thin first wave gives the large components a cap for all their other points.
    if (forest.size() * 64 < points.rows) search_where(slots, 16, 512);
    search_where(slots, points.rows, points.rows);
    const Buffer<Row> renumbered = forest.grow([&](Row slot) { return component[slot]; });
    context.parallel_for(points.rows, 1, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i)
        component[slots[i]] = renumbered[Index(component[slots[i]])];
    });
    context.parallel_for(points.rows, 2, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        Row& neighbour = known[slots[i]].slot;
        neighbour = neighbour >= 0 && component[neighbour] != component[slots[i]] ? neighbour : -1;
      }
    });
  }
  for (Merge& edge : forest.edges) edge.a = tree.row(edge.a), edge.b = tree.row(edge.b);
  return std::move(forest.edges);
}

/// For any distances, with one pass over them per round. The edges join positions in `items`.
template <class T>
Merges spanning_tree(const Distances<T>& distances, std::vector<Row> items,
                     const Context& context) {
  const Index n = std::ssize(items);
  const auto columns = distances.columns(std::move(items), context);
  std::vector<Lane<T>> component(n);
  std::iota(component.begin(), component.end(), 0);
  struct Minima {
    std::vector<T> distance;
    std::vector<Lane<T>> other;
  };
  Forest forest(n);
  for (Index round = 0; forest.size() > 1; ++round) {
    context.report(round, round + std::bit_width(std::size_t(forest.size())) / 2 + 1);
    // The minima of the columns for each worker, and last those of the rows.
    std::vector<Minima> minima(context.threads() + 1,
                               {std::vector<T>(n, infinity<T>), std::vector<Lane<T>>(n)});
    Minima& of_rows = minima.back();
    distances.stream(
        columns, context, [&](int worker, Index i, Index first, std::span<const T> values) {
          const auto least = kernels<T>().relax(
              {values.data(), std::ssize(values), Lane<T>(i), component[i], &component[first],
               &minima[worker].distance[first], &minima[worker].other[first]});
          if (least.value < of_rows.distance[i])
            of_rows.distance[i] = least.value, of_rows.other[i] = Lane<T>(first + least.index);
        });
    for (Row i = 0; i < n; ++i) {
      std::pair<T, Lane<T>> nearest{infinity<T>, 0};
      for (const Minima& part : minima)
        nearest = std::min(nearest, {part.distance[i], part.other[i]});
      forest.offer(component[i], {i, Row(nearest.second), nearest.first});
    }
    const Buffer<Row> renumbered = forest.grow([&](Row i) { return component[i]; });
    for (auto& number : component) number = renumbered[number];
  }
  return std::move(forest.edges);
}

}  // namespace covey::detail
