#pragma once

#include <cmath>

#include "covey/hierarchy/merges.hpp"
#include "covey/hierarchy/method.hpp"
#include "covey/neighbors/kd_tree.hpp"

namespace covey::detail {

/// The live clusters as weighted centres in a kd-tree, addressed by slot and tagged by birth order.
/// Each remembers its nearest neighbour. When that one merges, the cost stays as a lower bound.
class Centres {
 public:
  struct Cluster {
    Row item;  // any one of its members
    Row nearest = -1;
    double nearest_tag = 0;  // differs from the tag in that slot once the neighbour has merged
    double cost = 0;
    double weight, height = 0;
  };

  Merges merges;

  COVEY_NOINLINE Centres(MatrixView<double> points, Weights weights, LinkageMethod method,
                         const Context& context)
      : method_(method),
        context_(context),
        tree_(points, context),
        live_(points.rows),
        total_(live_),
        point_(points.cols),
        other_(points.cols) {
    merges.reserve(total_);
    settle([&](Row row, Row slot) {
      return std::pair(Cluster{.item = row, .weight = weights[row]}, double(slot));
    });
    next_tag_ = double(tree_.slot_count());
  }

  Index size() const { return live_; }
  Index total() const { return total_; }
  const KdTree& tree() const { return tree_; }
  const Cluster& operator[](Row slot) const { return clusters_[slot]; }

  bool is_stale(Row slot) const {
    const Cluster& cluster = clusters_[slot];
    return cluster.nearest < 0 || tree_.tags[cluster.nearest] != cluster.nearest_tag;
  }

  COVEY_NOINLINE void search(std::span<const Row> slots, Eligible eligible) {
    tree_.refresh(context_);
    tree_.search(
        slots, eligible, [](Row) { return infinity<double>; },
        [&](Row slot, const Neighbour& neighbour) { remember(slot, neighbour); }, context_);
  }

  COVEY_NOINLINE void search_older(Row slot, Reprice reprice) {
    tree_.read(slot, point_.data());
    remember(slot, tree_.nearest_lower(slot, point_.data(), reprice));
    context_.poll();
  }

  /// Merges a cluster with its nearest and returns the slot of the union.
  COVEY_NOINLINE Row merge_with_nearest(Row a) {
    COVEY_ASSERT(!is_stale(a));
    Row b = clusters_[a].nearest;
    const double cost = clusters_[a].cost;
    if (clusters_[a].weight < clusters_[b].weight) std::swap(a, b);  // the heavier moves less
    Cluster &kept = clusters_[a], &gone = clusters_[b];
    const double share = share_of_second(method_, kept.weight, gone.weight);
    tree_.read(a, point_.data());
    tree_.read(b, other_.data());
    for (std::size_t j = 0; j < point_.size(); ++j) point_[j] += share * (other_[j] - point_[j]);
    tree_.move(a, point_.data());
    tree_.erase(b);
    tree_.tags[a] = next_tag_;
    ++next_tag_;
    tree_.tags[b] = -1;
    kept.weight += gone.weight;
    kept.nearest = -1;
    if (method_ == LinkageMethod::ward) {
      tree_.inverse_sizes[a] = 1 / kept.weight;
      // Rounding must not put a node below its children: these merges get sorted.
      kept.height = std::max({std::sqrt(2 * cost), kept.height, gone.height});
    } else {
      kept.height = std::sqrt(cost);
    }
    merges.push_back({.a = kept.item, .b = gone.item, .height = kept.height});
    --live_;
    if (live_ % 16 == 0) context_.report(total_ - live_, total_);
    return a;
  }

  /// Rebuilds the tree once it has thinned out. Returns whether it did, and so changed the slots.
  COVEY_NOINLINE bool tidy() {
    if (live_ < 64 || double(live_) > thinnest * double(built_for_)) return false;
    const std::vector<Row> slots = tree_.filled_slots();
    auto points = Matrix<double>::uninitialized(live_, tree_.dims());
    for (Index i = 0; i < live_; ++i) tree_.read(slots[i], points.row(i));
    const Buffer<Cluster> old = std::move(clusters_);
    const Buffer<double> old_tags = std::move(tree_.tags);
    std::vector<Row> new_slot(old.size(), -1);
    tree_ = KdTree(points.view(), context_);
    settle([&](Row row, Row slot) {
      new_slot[slots[row]] = slot;
      return std::pair(old[slots[row]], old_tags[slots[row]]);
    });
    for (Cluster& cluster : clusters_)
      if (cluster.nearest >= 0) cluster.nearest = new_slot[cluster.nearest];
    return true;
  }

 private:
  /// The share of its points that the tree may shrink to: searches pay for empty slots, rebuilds
  /// for themselves.
  static constexpr double thinnest = 0.6;

  template <class ClusterAndTag>
  void settle(ClusterAndTag cluster_and_tag) {
    built_for_ = live_;
    clusters_.assign(tree_.slot_count(), Cluster{.item = -1, .weight = 1});
    if (method_ == LinkageMethod::ward) tree_.inverse_sizes.assign(tree_.slot_count(), 1);
    context_.parallel_for(tree_.slot_count(), 5, [&](Index begin, Index end) {
      for (Row slot = Row(begin); slot < end; ++slot) {
        if (tree_.row(slot) < 0) continue;
        std::tie(clusters_[slot], tree_.tags[slot]) = cluster_and_tag(tree_.row(slot), slot);
        if (method_ == LinkageMethod::ward) tree_.inverse_sizes[slot] = 1 / clusters_[slot].weight;
      }
    });
    tree_.refresh(context_);
  }

  void remember(Row slot, const Neighbour& neighbour) {
    Cluster& cluster = clusters_[slot];
    cluster.nearest = neighbour.slot;
    cluster.cost = neighbour.cost;
    if (neighbour.slot >= 0) cluster.nearest_tag = tree_.tags[neighbour.slot];
  }

  const LinkageMethod method_;
  const Context& context_;
  KdTree tree_;
  Buffer<Cluster> clusters_;
  Index live_, total_, built_for_ = 0;
  double next_tag_ = 0;
  std::vector<double> point_, other_;
};

}  // namespace covey::detail
