#pragma once

#include "covey/core/duplicates.hpp"
#include "covey/distance/pairwise.hpp"
#include "covey/hierarchy/genie.hpp"
#include "covey/hierarchy/pairwise_methods.hpp"
#include "covey/hierarchy/prim.hpp"
#include "covey/hierarchy/spanning_tree.hpp"
#include "covey/hierarchy/ward.hpp"
#include "covey/hierarchy/ward_chain.hpp"

/// Agglomerative clustering: the entry points, and the choice of algorithm.
namespace covey {

struct LinkageOptions {
  LinkageMethod method = LinkageMethod::ward;
  Metric metric = {};  // for observations
  Weights sample_weight = {};
  double gini_threshold = 0.3;
};

namespace detail {

/// Up to this many items, a matrix beats setting up a tree.
inline constexpr Index few_items = 200;
/// Up to this many items per dimension, the matrix is no larger than a few copies of the data.
inline constexpr Index items_per_dimension = 10;
/// Up to all of these, the points stay in the cache and a scan beats a tree for single linkage.
inline constexpr Index scanned_items = 3200, scanned_values = 32768, scanned_dimensions = 64;
/// Up to this many values, a scan beats Borůvka's several passes for any other metric.
inline constexpr Index cached_values = 1 << 22;
/// Above this dimension, centres bound average and complete linkage too loosely to be of use.
inline constexpr Index centre_bound_dimensions = 10;

constexpr bool uses_spanning_tree(LinkageMethod method) {
  return method == LinkageMethod::single || method == LinkageMethod::genie;
}

/// The items that are left to cluster, each standing for one or more identical rows.
struct Items {
  std::vector<Row> rows;
  std::vector<double> weights;
  Merges duplicates;
  Index size() const { return std::ssize(rows); }
};

template <class T>
Items distinct_items(const Distances<T>& distances, Weights weights, const Context& context) {
  Items items;
  Buffer<Row> item_of;
  if (distances.observations())
    item_of = first_occurrences(distances.observations()->view(), context);
  items.rows.reserve(distances.size()), items.weights.reserve(distances.size());
  for (Row i = 0; i < distances.size(); ++i) {
    if (item_of.empty() || item_of[i] == i) {
      if (!item_of.empty()) item_of[i] = Row(items.size());
      items.rows.push_back(i), items.weights.push_back(weight_of(weights, i));
    } else {
      items.duplicates.push_back({item_of[i], i, 0});
      items.weights[item_of[item_of[i]]] += weight_of(weights, i);
    }
  }
  return items;
}

/// The items as float64 points near the origin, so that their means keep every digit.
template <class T>
Matrix<double> item_points(MatrixView<T> X, const Items& items, const Context& context) {
  require_memory(double(items.size()) * double(3 * X.cols + 20) * sizeof(double),
                 "the search tree of this linkage");
  const std::vector<double> origin = exact_origin(X);
  auto points = Matrix<double>::uninitialized(items.size(), X.cols);
  context.parallel_for(items.size(), double(X.cols), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      for (Index j = 0; j < X.cols; ++j) points.row(i)[j] = X.row(items.rows[i])[j] - origin[j];
  });
  return points;
}

template <class T>
Merges link_on_matrix(const Distances<T>& distances, std::vector<Row> rows, const Items& items,
                      LinkageMethod method, const Context& context) {
  require_memory(double(pair_count(items.size())) * sizeof(T),
                 "the distance matrix of this linkage");
  Buffer<T> matrix(pair_count(items.size()));
  {
    const Context::Stage stage(context, 0, items.size());
    distances.fill(distances.columns(std::move(rows), context), matrix.data(), context);
  }
  return link_matrix(std::move(matrix), items.weights, method, context);
}

inline Merges link_centres(MatrixView<double> points, const Items& items, LinkageMethod method,
                           const Context& context) {
  if (method == LinkageMethod::ward && points.cols < oblique_from &&
      items.size() <= 4 * few_items) {
    Merges merges = ward_by_chain(points, items.weights, context);
    sort_by_height(merges, context);
    return merges;
  }
  if (items.size() <= std::max(few_items, items_per_dimension * points.cols))
    return link_on_matrix(Distances<double>(points, {}, context), all_rows(points.rows), items,
                          method, context);
  Centres centres(points, items.weights, method, context);
  if (method == LinkageMethod::ward) {
    merge_in_rounds(centres, context);
    sort_by_height(centres.merges, context);
  } else {
    merge_greedily(centres);
  }
  return std::move(centres.merges);
}

template <class T>
Merges shortest_edges(const Distances<T>& distances, const Items& items, const Context& context) {
  using enum MetricKind;
  const auto& observations = distances.observations();
  const MetricKind kind = observations ? observations->kind() : hamming;
  // These grow with the Euclidean distance between the prepared rows.
  if (kind != euclidean && kind != sqeuclidean && kind != cosine && kind != correlation)
    return observations && items.size() * observations->view().cols <= cached_values
               ? spanning_tree_by_scan(distances, items.rows, context)
               : spanning_tree(distances, items.rows, context);
  const Matrix<double> points = item_points(observations->view(), items, context);
  Merges edges;
  if (items.size() <= scanned_items && items.size() * points.cols <= scanned_values &&
      points.cols <= scanned_dimensions) {
    edges = spanning_tree_by_scan(points.view(), context);
  } else if (items.size() <= items_per_dimension * points.cols) {
    const Buffer<double> squares = pdist(points.view(), {sqeuclidean}, context);
    edges = spanning_tree(Distances<double>(squares, context), all_rows(points.rows), context);
  } else {
    edges = spanning_tree(points.view(), context);
  }
  for (Merge& edge : edges)
    edge.height = kind == euclidean     ? std::sqrt(edge.height)
                  : kind == sqeuclidean ? edge.height
                                        : edge.height / 2;
  return edges;
}

template <class T>
Merges link_items(const Distances<T>& distances, const Items& items, const LinkageOptions& options,
                  const Context& context) {
  const LinkageMethod method = options.method;
  const auto& observations = distances.observations();
  if (items.size() < 2) return {};
  if (uses_spanning_tree(method)) {
    Merges edges = shortest_edges(distances, items, context);
    sort_by_height(edges, context);
    return method == LinkageMethod::genie
               ? genie_order(edges, items.weights, options.gini_threshold, context)
               : std::move(edges);
  }
  if (is_geometric(method)) {
    const double total = std::max(1.0, std::reduce(items.weights.begin(), items.weights.end()));
    if (observations) {
      const auto points = item_points(observations->view(), items, context);
      check_overflow<double>(check_finite(points.view(), "X", context),
                             4 * total * total * double(points.cols), true, "X");
      return link_centres(points.view(), items, method, context);
    }
    check_overflow<T>(distances.largest(), total, true, "the distance matrix");
    check_overflow<double>(distances.largest(), total * total, true, "the distance matrix");
    check_underflow<T>(distances.largest(), "the distance matrix");
  } else if (observations && observations->kind() == MetricKind::euclidean &&
             observations->view().cols <= centre_bound_dimensions &&
             items.size() > 10 * few_items) {
    return link_without_full_matrix(item_points(observations->view(), items, context).view(),
                                    items.weights, method, context);
  }
  return link_on_matrix(distances, items.rows, items, method, context);
}

template <class T>
Dendrogram agglomerate(const Distances<T>& distances, const LinkageOptions& options,
                       const Context& context) {
  check_weights(options.sample_weight, distances.size(), false);
  require(options.gini_threshold >= 0 && options.gini_threshold <= 1,
          "gini_threshold must be from 0 to 1, not ", options.gini_threshold);
  Items items = distinct_items(distances, options.sample_weight, context);
  Merges merges = link_items(distances, items, options, context);
  for (std::size_t i = 1; i < merges.size() && is_reducible(options.method); ++i)
    merges[i].height =
        std::max(merges[i].height, merges[i - 1].height);  // rounding is no inversion
  if (!items.duplicates.empty()) {
    for (Merge& merge : merges) merge.a = items.rows[merge.a], merge.b = items.rows[merge.b];
    merges.insert(merges.begin(), items.duplicates.begin(), items.duplicates.end());
  }
  return to_dendrogram(merges);
}

}  // namespace detail

/// The exact agglomerative tree of the rows of X, with heights on SciPy's scale.
template <Real T>
Dendrogram linkage(MatrixView<T> X, const LinkageOptions& options = {},
                   const Context& context = Context{}) {
  require(!detail::is_geometric(options.method) ||
              detail::simplified(options.metric).kind == MetricKind::euclidean,
          "ward, centroid and median linkage need the euclidean metric; use average, complete or "
          "single with other metrics");
  return detail::agglomerate(Distances<T>(X, options.metric, context), options, context);
}

/// The same from condensed distances, which stay unchanged.
template <Real T>
Dendrogram linkage(std::span<const T> condensed, const LinkageOptions& options = {},
                   const Context& context = Context{}) {
  return detail::agglomerate(Distances<T>(condensed, context), options, context);
}

}  // namespace covey
