#pragma once

#include "covey/distance/distances.hpp"
#include "covey/hierarchy/centres/greedy.hpp"

/// Average, weighted and complete linkage on Euclidean points of few dimensions. The distance
/// between two clusters' centres is a lower bound on each, so the kd-tree can make the early merges
/// with no matrix. The matrix is then built for the clusters that are left.
namespace covey::detail {

/// The members of each cluster, as a ring, and each member's share of its cluster.
class Members {
 public:
  COVEY_NOINLINE Members(MatrixView<double> points, LinkageMethod method)
      : points_(points), method_(method), next_(all_rows(points.rows)), shares_(points.rows, 1) {}

  /// Pairs of members visited so far.
  double work = 0;

  template <class Visit>
  void for_each(Row item, Visit visit) const {
    Row member = item;
    do {
      visit(member, shares_[member]);
      member = next_[member];
    } while (member != item);
  }

  void join(const Centres::Cluster& a, const Centres::Cluster& b) {
    for (const auto& [part, other] : {std::pair(a, b), std::pair(b, a)}) {
      const double share = share_of_second(method_, other.weight, part.weight);
      for_each(part.item, [&](Row member, double) {
        shares_[member] *= share;
        ++work;
      });
    }
    std::swap(next_[a.item], next_[b.item]);
  }

  double squared_linkage(Row a, Row b) {
    double total = 0;
    Index pairs = 0;
    for_each(a, [&](Row i, double share_of_i) {
      for_each(b, [&](Row j, double share_of_j) {
        const double square = squared_distance(points_.row(i), points_.row(j), points_.cols);
        total = method_ == LinkageMethod::complete
                    ? std::max(total, square)
                    : total + share_of_i * share_of_j * std::sqrt(square);
        ++pairs;
      });
    });
    work += double(pairs);
    return method_ == LinkageMethod::complete ? total : total * total;
  }

 private:
  MatrixView<double> points_;
  LinkageMethod method_;
  std::vector<Row> next_;
  std::vector<double> shares_;
};

/// The condensed matrix of linkage distances among clusters, from the distances of their members.
class ClusterDistanceMatrix {
 public:
  /// The clusters are those that hold `items`.
  COVEY_NOINLINE ClusterDistanceMatrix(MatrixView<double> points, const Members& members,
                                       std::span<const Row> items, LinkageMethod method,
                                       const Context& context)
      : distances_(points, {}, context),
        by_farthest_(method == LinkageMethod::complete),
        context_(context) {
    std::vector<Row> order;
    for (Row c = 0; c < std::ssize(items); ++c) {
      starts_.push_back(Row(order.size()));
      members.for_each(items[c], [&](Row member, double share) {
        order.push_back(member);
        shares_.push_back(share);
        cluster_of_.push_back(c);
      });
    }
    starts_.push_back(Row(points.rows));
    columns_ = distances_.columns(std::move(order), context);
  }

  Buffer<double> compute() const {
    const Index m = std::ssize(starts_) - 1;
    require_memory(double(pair_count(m)) * sizeof(double), "the distance matrix of this linkage");
    Buffer<double> matrix(pair_count(m));
    const double cost = std::pow(double(columns_.size()), 2) / double(m) * distances_.pair_cost();
    context_.parallel_for(m - 1, cost, [&](Index begin, Index end) {
      for (Index c = begin; c < end; ++c)
        fill_row(c, {&matrix[row_start(m, c)], std::size_t(m - c - 1)});
    });
    return matrix;
  }

 private:
  /// A block of members' distances, which should stay in the L1 cache.
  static constexpr Index width = 512, height = 8;

  /// From cluster c to the later ones.
  void fill_row(Index c, std::span<double> out) const {
    std::ranges::fill(out, 0.0);
    double to_cluster[width];
    for (Index left = starts_[c + 1], right; left < columns_.size(); left = right) {
      right = std::min(columns_.size(), (left / width + 1) * width);
      measure_from_cluster(c, left, right, to_cluster);
      for (Index place = left; place < right; ++place) {
        double& entry = out[cluster_of_[place] - c - 1];
        const double distance = to_cluster[place - left];
        entry = by_farthest_ ? std::max(entry, distance) : entry + shares_[place] * distance;
      }
      if (starts_[c + 1] - starts_[c] > 64) context_.poll();
    }
  }

  /// The linkage distance from cluster c to each of the members in [left, right).
  void measure_from_cluster(Index c, Index left, Index right, double* out) const {
    static constexpr double zeros[width] = {};
    const Index count = right - left;
    std::fill_n(out, count, 0.0);
    alignas(64) double block[height * width];
    for (Index top = starts_[c]; top < starts_[c + 1]; top += height) {
      const Index rows = std::min(height, starts_[c + 1] - top);
      distances_.block(std::span(columns_.items).subspan(top, rows), columns_, left, right, block);
      for (Index r = 0; r < rows; ++r) {
        const double* row = &block[r * count];
        if (by_farthest_)
          for (Index j = 0; j < count; ++j) out[j] = std::max(out[j], row[j]);
        else
          kernels<ScanKernels<double>>().add_scaled(row, zeros, shares_[top + r], count, out);
      }
    }
  }

  const ObservedDistances<double> distances_;
  const bool by_farthest_;
  const Context& context_;
  Distances<double>::Columns columns_;  // the members, cluster after cluster
  std::vector<Row> starts_, cluster_of_;
  std::vector<double> shares_;
};

/// The merges in order.
COVEY_NOINLINE inline Merges link_by_tree_then_matrix(MatrixView<double> points, Weights weights,
                                                      LinkageMethod method,
                                                      const Thresholds& limits,
                                                      const Context& context) {
  // The tree's merges grow dearer with the clusters. Their work, as a share of all n * n pairs, is
  // allowed this much while the matrix would still be over a quarter of the full one, and then
  // this.
  constexpr double work_to_halve = 0.25, work_to_shrink = 0.004;
  const double n = double(points.rows);
  // The matrix comes after quadratic work, too late for a quick refusal. So room for it is asked
  // for now, at the share of the rows that is left as clusters on most large inputs.
  constexpr Index rows_per_cluster = 32;
  require_memory(double(pair_count(points.rows / rows_per_cluster)) * sizeof(double),
                 "the room kept for the distance matrix of this linkage");
  Centres centres(points, weights, method, context);
  Members members(points, method);
  struct Query {
    Centres& centres;
    Members& members;
    Row item;
  } query{.centres = centres, .members = members, .item = 0};
  const auto reprice = [](void* state, Row slot) {
    auto& [centres, members, item] = *static_cast<Query*>(state);
    return members.squared_linkage(item, centres[slot].item);
  };
  merge_greedily(
      centres,
      [&](Row slot) {
        query.item = centres[slot].item;
        centres.search_older(slot, {.call = reprice, .state = &query});
      },
      [&](const Centres::Cluster& a, const Centres::Cluster& b) {
        members.join(a, b);
        return members.work <
               n * n * (double(centres.size()) > 0.45 * n ? work_to_halve : work_to_shrink);
      });

  std::vector<Row> items;
  for (const Row slot : centres.tree().filled_slots()) items.push_back(centres[slot].item);
  finish_on_matrix(centres,
                   ClusterDistanceMatrix(points, members, items, method, context).compute(), method,
                   limits, context);
  return std::move(centres.merges);
}

}  // namespace covey::detail
