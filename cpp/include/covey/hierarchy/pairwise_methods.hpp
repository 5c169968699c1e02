#pragma once

#include "covey/distance/distances.hpp"
#include "covey/hierarchy/greedy.hpp"
#include "covey/hierarchy/matrix_linkage.hpp"

/// Average, weighted and complete linkage on Euclidean points of few dimensions. The distance
/// between two clusters' centres is a lower bound on each, so the kd-tree can make the early merges
/// with no matrix. The matrix is then built for the clusters that are left.
namespace covey::detail {

/// The members of each cluster, as a ring, and each member's share of its cluster.
class Members {
 public:
  Members(MatrixView<double> points, LinkageMethod method)
      : points_(points), method_(method), next_(all_rows(points.rows)), shares_(points.rows, 1) {}

  /// Pairs of members visited so far.
  double work = 0;

  template <class Visit>
  void for_each(Row item, Visit visit) const {
    Row member = item;
    do visit(member, shares_[member]);
    while ((member = next_[member]) != item);
  }

  void join(const Centres::Cluster& a, const Centres::Cluster& b) {
    for (const auto& [part, other] : {std::pair(a, b), std::pair(b, a)}) {
      const double share = share_of_second(method_, other.weight, part.weight);
      for_each(part.item, [&](Row member, double) { shares_[member] *= share, ++work; });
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

/// The condensed matrix of linkage distances among the clusters that hold `items`.
inline Buffer<double> cluster_distances(MatrixView<double> points, const Members& members,
                                        std::span<const Row> items, LinkageMethod method,
                                        const Context& context) {
  const Index m = std::ssize(items), n = points.rows;
  require_memory(double(pair_count(m)) * sizeof(double), "the distance matrix of this linkage");
  std::vector<Row> order, starts, cluster_of;
  std::vector<double> shares;
  for (Row c = 0; c < m; ++c) {
    starts.push_back(Row(order.size()));
    members.for_each(items[c], [&](Row member, double share) {
      order.push_back(member), shares.push_back(share), cluster_of.push_back(c);
    });
  }
  starts.push_back(Row(n));
  const Distances<double> distances(points, {}, context);
  const auto columns = distances.columns(order, context);
  const bool farthest = method == LinkageMethod::complete;
  constexpr Index width = 512, height = 8;
  const std::vector<double> zeros(width);

  Buffer<double> matrix(pair_count(m));
  context.parallel_for(m - 1, double(n) * double(n) / double(m) * distances.pair_cost(),
                       [&](Index begin, Index end) {
                         Buffer<double> block(height * width), folded(width);
                         for (Index c = begin; c < end; ++c) {
                           double* out = &matrix[row_start(m, c)];
                           std::fill_n(out, m - c - 1, 0.0);
                           for (Index left = starts[c + 1], right; left < n; left = right) {
                             right = std::min(n, (left / width + 1) * width);
                             const Index count = right - left;
                             std::fill_n(folded.begin(), count, 0.0);
                             for (Index top = starts[c]; top < starts[c + 1]; top += height) {
                               const Index rows = std::min(height, starts[c + 1] - top);
                               distances.block(std::span(order).subspan(top, rows), columns, left,
                                               right, block.data());
                               for (Index r = 0; r < rows; ++r) {
                                 const double* row = &block[r * count];
                                 if (farthest)
                                   for (Index j = 0; j < count; ++j)
                                     folded[j] = std::max(folded[j], row[j]);
                                 else
                                   kernels<double>().add_scaled(row, zeros.data(), shares[top + r],
                                                                count, folded.data());
                               }
                             }
                             for (Index j = 0; j < count; ++j) {
                               double& entry = out[cluster_of[left + j] - c - 1];
                               entry = farthest ? std::max(entry, folded[j])
                                                : entry + shares[left + j] * folded[j];
                             }
                             if (starts[c + 1] - starts[c] > 64) context.poll();
                           }
                         }
                       });
  return matrix;
}

inline Merges link_without_full_matrix(MatrixView<double> points, Weights weights,
                                       LinkageMethod method, const Context& context) {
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
  } query{centres, members, 0};
  const auto reprice = [](void* state, Row slot) {
    auto& [centres, members, item] = *static_cast<Query*>(state);
    return members.squared_linkage(item, centres[slot].item);
  };
  merge_greedily(
      centres,
      [&](Row slot) {
        query.item = centres[slot].item;
        centres.search_older(slot, {reprice, &query});
      },
      [&](const Centres::Cluster& a, const Centres::Cluster& b) {
        members.join(a, b);
        return members.work <
               n * n * (double(centres.size()) > 0.45 * n ? work_to_halve : work_to_shrink);
      });

  std::vector<Row> items;
  for (const Row slot : centres.tree().filled_slots()) items.push_back(centres[slot].item);
  finish_on_matrix(centres, cluster_distances(points, members, items, method, context), method,
                   context);
  return std::move(centres.merges);
}

}  // namespace covey::detail
