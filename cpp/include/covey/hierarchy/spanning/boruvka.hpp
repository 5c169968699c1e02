#pragma once

#include <cmath>

#include "covey/distance/distances.hpp"
#include "covey/hierarchy/merges.hpp"
#include "covey/neighbors/kd_tree.hpp"
#include "covey/neighbors/nearest_foreign.hpp"

/// Minimum spanning trees by Borůvka's rounds: every component takes its shortest way out.
namespace covey::detail {

/// The components so far, each with the shortest edge out of it that has been offered.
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
      COVEY_ASSERT(exits_[c].height < infinity<double>);
      const Row a = sets.find(c), b = sets.find(Row(component_of(exits_[c].b)));
      if (a != b) {
        sets.join(a, b);
        edges.push_back(exits_[c]);
      }
    }
    Buffer<Row> renumbered(size(), -1);
    Row count = 0;
    for (Row c = 0; c < size(); ++c) {
      Row& number = renumbered[sets.find(c)];
      if (number < 0) {
        number = count;
        ++count;
      }
      renumbered[c] = number;
    }
    exits_.assign(count, no_exit);
    return renumbered;
  }

 private:
  static constexpr Merge no_exit{.a = 0, .b = 0, .height = infinity<double>};
  Merges exits_;
};

/// Borůvka on the kd-tree, whose tags are the components. Heights are squared Euclidean distances.
class TreeBoruvka {
 public:
  TreeBoruvka(MatrixView<double> points, const Context& context)
      : context_(context),
        tree_(points, context),
        slots_(tree_.filled_slots()),
        known_(tree_.slot_count()),
        forest_(points.rows),
        picked_(points.rows) {
    context.parallel_for(points.rows, 3, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i)
        tree_.tags[slots_[i]] = double(i), known_[slots_[i]] = {.cost = 0, .slot = -1, .floor = 0};
    });
  }

  COVEY_NOINLINE Merges run() {
    const Index n = std::ssize(slots_);
    for (Index round = 0; forest_.size() > 1; ++round) {
      context_.report(round, round + std::bit_width(std::size_t(forest_.size())) / 2 + 1);
      tree_.refresh(context_);
      offer(slots_);
      // A thin first wave gives the large components a cap for all their other points.
      if (forest_.size() * 64 < n) search(16);
      search(run_length);
      const Buffer<Row> renumbered = forest_.grow([&](Row slot) { return component(slot); });
      context_.parallel_for(n, 1, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i)
          tree_.tags[slots_[i]] = renumbered[component(slots_[i])];
      });
    }
    for (Merge& edge : forest_.edges) {
      edge.a = tree_.row(edge.a);
      edge.b = tree_.row(edge.b);
    }
    return std::move(forest_.edges);
  }

 private:
  static constexpr Index run_length = 512;

  Index component(Row slot) const { return Index(tree_.tags[slot]); }
  double cap(Row slot) const { return forest_.shortest_exit(component(slot)); }

  /// The slots that pick(run, out) keeps of each run, in order. It returns the end of its output,
  /// which may overwrite what it has read.
  template <class Pick>
  std::span<const Row> select(std::span<const Row> from, Pick pick) {
    const Index n = std::ssize(from);
    std::vector<Row*> ends(ceil_div(n, run_length));
    context_.parallel_for(std::ssize(ends), run_length, [&](Index begin, Index end) {
      for (Index first = begin * run_length; first < std::min(n, end * run_length);
           first += run_length)
        ends[first / run_length] =
            pick(from.subspan(first, std::min(run_length, n - first)), &picked_[first]);
    });
    Row* end = picked_.data();
    for (Index run = 0; run < std::ssize(ends); ++run)
      for (const Row* slot = &picked_[run * run_length]; slot < ends[run]; ++slot) {
        *end = *slot;
        ++end;
      }
    return {picked_.data(), end};
  }

  /// Offers the known neighbours that are still foreign: of adjacent slots in one component, the
  /// best.
  COVEY_NOINLINE void offer(std::span<const Row> from) {
    const auto best_of_each = [&](std::span<const Row> run, Row* out) {
      double tag = -1, best = 0;
      for (const Row slot : run) {
        const Neighbour& neighbour = known_[slot];
        if (neighbour.slot < 0 || tree_.tags[neighbour.slot] == tree_.tags[slot]) continue;
        // No branch here: where one component ends and the next begins cannot be foreseen.
        const bool is_new = tree_.tags[slot] != tag;
        tag = tree_.tags[slot];
        best = is_new ? infinity<double> : best;
        out += is_new;
        out[-1] = neighbour.cost < best ? slot : out[-1];
        best = std::min(best, neighbour.cost);
      }
      return out;
    };
    for (const Row slot : select(from, best_of_each))
      forest_.offer(component(slot),
                    {.a = slot, .b = known_[slot].slot, .height = known_[slot].cost});
  }

  /// Searches from those of each run's first `count` slots that could beat their component's exit.
  COVEY_NOINLINE void search(Index count) {
    const std::span<const Row> queries = select(slots_, [&](std::span<const Row> run, Row* out) {
      for (const Row slot : run.first(std::min(count, Index(run.size())))) {
        *out = slot;
        out += known_[slot].floor < cap(slot);
      }
      return out;
    });
    const auto found = [&](Row slot, const Neighbour& neighbour) {
      known_[slot] = {.cost = neighbour.cost,
                      .slot = neighbour.slot,
                      .floor = std::max(neighbour.floor, known_[slot].floor)};
    };
    tree_.search(
        queries, Eligible::other_tags, [&](Row slot) { return cap(slot); }, found, context_);
    offer(queries);
  }

  const Context& context_;
  KdTree tree_;
  const std::vector<Row> slots_;
  Buffer<Neighbour> known_;  // components only grow, so a floor holds for good
  Forest forest_;
  Buffer<Row> picked_;
};

/// For any distances, with one pass over them per round. The edges join positions in `items`.
template <class T>
COVEY_NOINLINE Merges boruvka_on(const Distances<T>& distances, std::vector<Row> items,
                                 const Context& context) {
  const Index n = std::ssize(items);
  const auto columns = distances.columns(std::move(items), context);
  std::vector<Lane<T>> component(n);
  std::iota(component.begin(), component.end(), 0);
  Forest forest(n);
  for (Index round = 0; forest.size() > 1; ++round) {
    context.report(round, round + std::bit_width(std::size_t(forest.size())) / 2 + 1);
    NearestForeign<T> nearest(component, context);
    distances.stream(columns, context, [&](auto... row) { nearest.offer(row...); });
    for (Row i = 0; i < n; ++i) {
      const auto [distance, other] = nearest.of(i);
      forest.offer(component[i], {.a = i, .b = Row(other), .height = distance});
    }
    const Buffer<Row> renumbered = forest.grow([&](Row i) { return component[i]; });
    for (auto& number : component) number = renumbered[number];
  }
  return std::move(forest.edges);
}

}  // namespace covey::detail
