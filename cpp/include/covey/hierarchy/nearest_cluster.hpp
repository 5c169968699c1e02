#pragma once

#include "covey/core/duplicates.hpp"
#include "covey/distance/pairwise.hpp"
#include "covey/hierarchy/dendrogram.hpp"
#include "covey/hierarchy/method.hpp"

/// Assigns new rows to the clusters of a cut, by the distance to a cluster as the linkage defines
/// it. A row's label depends on that row and the fit alone.
namespace covey {
namespace detail {

/// The clusters of a cut, as the linkage sees them from a single new row.
class CutClusters {
 public:
  CutClusters(LinkageView tree, std::span<const Index> labels, LinkageMethod method)
      : labels_(labels), method_(method) {
    const Index n = tree.n();
    require(std::ssize(labels) == n, "there are ", labels.size(), " labels for ", n, " leaves");
    const auto [lowest, highest] = std::ranges::minmax(labels);
    require(lowest >= 0 && highest < n, "labels must be from 0 to ", n - 1);
    sizes_.resize(highest + 1);
    spreads_.resize(highest + 1);
    for (const Index label : labels) ++sizes_[label];

    // A node lies inside a cluster if both its children lie inside the same one.
    std::vector<Index> cluster_of(labels.begin(), labels.end());
    std::vector<double> spread_of(n);
    for (Index node = n; node <= tree.root(); ++node) {
      const Index left = tree.left(node), right = tree.right(node);
      cluster_of.push_back(cluster_of[left] == cluster_of[right] ? cluster_of[left] : -1);
      const double share = share_of_right(tree, node), a = double(tree.size(left)),
                   b = double(tree.size(right));
      const double between = tree.height(node) * tree.height(node) *
                             (method == LinkageMethod::ward ? (a + b) / (2 * a * b) : 1);
      spread_of.push_back((1 - share) * spread_of[left] + share * spread_of[right] +
                          share * (1 - share) * between);
      if (cluster_of[node] >= 0) spreads_[cluster_of[node]] = spread_of[node];
    }
    shares_.assign(tree.root() + 1, 1);
    for (Index node = tree.root(); node >= n; --node) {
      if (cluster_of[node] < 0) continue;
      shares_[tree.left(node)] = shares_[node] * (1 - share_of_right(tree, node));
      shares_[tree.right(node)] = shares_[node] * share_of_right(tree, node);
    }
  }

  Index count() const { return std::ssize(sizes_); }

  /// The means of the clusters, or their midpoints under median linkage.
  template <class T>
  Matrix<double> centres(MatrixView<T> X, const std::vector<double>& origin) const {
    Matrix<double> sums(count(), X.cols);
    for (Index i = 0; i < X.rows; ++i)
      kernels<ScanKernels<T>>().add_scaled(X.row(i), origin.data(), shares_[i], X.cols,
                                           sums.row(labels_[i]));
    return sums;
  }

  /// The nearest cluster, from the squared distances to the centres.
  Index nearest_centre(std::span<double> squares) const {
    for (Index c = 0; c < count() && method_ == LinkageMethod::ward; ++c)
      squares[c] *= sizes_[c] / (sizes_[c] + 1);
    return std::ranges::min_element(squares) - squares.begin();
  }

  /// The nearest cluster, from the distances to every leaf. A NaN has no say. -1 if all are NaN.
  template <class T>
  Index nearest(const T* distances) const {
    using enum LinkageMethod;
    const bool by_least = method_ == single || method_ == genie;
    std::vector<double> totals(count(), by_least ? infinity<double> : 0), heard(count());
    for (Index i = 0; i < std::ssize(labels_); ++i) {
      const double distance = distances[i];
      if (std::isnan(distance)) continue;
      double& total = totals[labels_[i]];
      heard[labels_[i]] += shares_[i];
      if (by_least)
        total = std::min(total, distance);
      else if (method_ == complete)
        total = std::max(total, distance);
      else
        total += shares_[i] * (is_geometric(method_) ? distance * distance : distance);
    }
    if (std::ranges::max(heard) == 0) return -1;
    for (Index c = 0; c < count(); ++c)
      if (heard[c] == 0)
        totals[c] = infinity<double>;
      else if (!by_least && method_ != complete)
        totals[c] = totals[c] / heard[c] - (is_geometric(method_) ? spreads_[c] : 0);
    return nearest_centre(totals);
  }

 private:
  double share_of_right(LinkageView tree, Index node) const {
    return share_of_second(method_, double(tree.size(tree.left(node))),
                           double(tree.size(tree.right(node))));
  }

  std::span<const Index> labels_;
  LinkageMethod method_;
  std::vector<double> shares_;   // by node: its weight within its cluster
  std::vector<double> sizes_;    // by cluster
  std::vector<double> spreads_;  // by cluster: the leaves' mean squared distance from the centre
};

template <class T>
Labels by_nearest_centre(MatrixView<T> fitted, const CutClusters& clusters, MatrixView<T> X,
                         const Context& context) {
  check_points(X, "X", context, false);
  const std::vector<double> origin = exact_origin(fitted);
  const Panels<double> centres(clusters.centres(fitted, origin).view(), context);
  Labels labels(X.rows);
  context.parallel_for(
      X.rows, double(clusters.count() * (X.cols + 8)) / 8, [&](Index begin, Index end) {
        std::vector<double> row(X.cols), squares(clusters.count());
        for (Index i = begin; i < end; ++i) {
          std::transform(X.row(i), X.row(i + 1), origin.begin(), row.begin(), std::minus<double>{});
          squared_distances(row.data(), centres, clusters.count(), X.cols, squares.data());
          labels[i] = clusters.nearest_centre(squares);
        }
      });
  return labels;
}

template <class T>
Labels by_all_distances(MatrixView<T> fitted, const CutClusters& clusters, MatrixView<T> X,
                        const Metric& metric, const Context& context) {
  constexpr Index height = 8;
  const PreparedRows<T> leaves(fitted, metric, "the fitted X", context);
  const PreparedRows<T> rows(X, metric, "X", context, {&fitted, 1});
  const Panels<T> panels(leaves.view(), context);
  Labels labels(X.rows);
  const double cost = double(height * fitted.rows) * (rows.pair_cost() + 1);
  context.parallel_for(ceil_div(X.rows, height), cost, [&](Index begin, Index end) {
    auto block = Matrix<T>::uninitialized(height, fitted.rows);
    for (Index top = begin * height; top < std::min(X.rows, end * height); top += height) {
      const Index count = std::min(height, X.rows - top);
      Row numbers[height];
      T* starts[height];
      std::iota(numbers, numbers + height, Row(top));
      for (Index r = 0; r < height; ++r) starts[r] = block.row(r);
      rows.measure(std::span(numbers, count), panels.data(), 0, fitted.rows, false, starts);
      for (Index r = 0; r < count; ++r) labels[top + r] = clusters.nearest(block.row(r));
    }
  });
  return labels;
}

}  // namespace detail

/// The cluster that each row of X is nearest to. `tree` was built from `fitted` with this method
/// and metric, and `labels` is a cut of it. A copy of a fitted row gets that row's label. Gower's
/// ranges are those of the fitted rows.
template <Real T>
Labels nearest_cluster(MatrixView<T> fitted, LinkageView tree, std::span<const Index> labels,
                       MatrixView<T> X, LinkageMethod method, const Metric& metric = {},
                       const Context& context = Context{}) {
  detail::require(fitted.rows == tree.n(), "there are ", fitted.rows, " rows for ", tree.n(),
                  " leaves");
  detail::require(X.cols == fitted.cols, "X has ", X.cols, " columns, and the tree was built on ",
                  fitted.cols);
  const detail::CutClusters clusters(tree, labels, method);
  Labels nearest = detail::is_geometric(method)
                       ? detail::by_nearest_centre(fitted, clusters, X, context)
                       : detail::by_all_distances(fitted, clusters, X, metric, context);
  const Buffer<Row> first = detail::first_occurrences<T>(
      fitted.rows + X.rows, X.cols,
      [&](Index i) { return i < fitted.rows ? fitted.row(i) : X.row(i - fitted.rows); }, context);
  for (Index i = 0; i < X.rows; ++i) {
    if (const Row twin = first[fitted.rows + i]; twin < fitted.rows) nearest[i] = labels[twin];
    detail::require(nearest[i] >= 0, "X row ", i, " has no column that it can be compared on");
  }
  return nearest;
}

/// The same from each new row's distances to all leaves.
template <Real T>
Labels nearest_cluster(LinkageView tree, std::span<const Index> labels, MatrixView<T> distances,
                       LinkageMethod method, const Context& context = Context{}) {
  detail::check_finite(distances, "X", context);
  detail::require(distances.cols == tree.n(), "X has ", distances.cols, " distances for ", tree.n(),
                  " leaves");
  const detail::CutClusters clusters(tree, labels, method);
  Labels nearest(distances.rows);
  context.parallel_for(distances.rows, 2 * double(distances.cols), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) nearest[i] = clusters.nearest(distances.row(i));
  });
  return nearest;
}

}  // namespace covey
