#pragma once

#include "covey/hierarchy/centres/tree_then_matrix.hpp"
#include "covey/hierarchy/centres/ward_chain.hpp"
#include "covey/hierarchy/centres/ward_rounds.hpp"
#include "covey/hierarchy/items.hpp"
#include "covey/hierarchy/plan.hpp"
#include "covey/hierarchy/spanning/boruvka.hpp"
#include "covey/hierarchy/spanning/genie.hpp"
#include "covey/hierarchy/spanning/prim.hpp"

/// Agglomerative clustering: runs the engine that plan.hpp chooses.
namespace covey {

/// What `linkage` builds. The defaults give Ward's tree.
struct LinkageOptions {
  LinkageMethod method = LinkageMethod::ward;
  Metric metric = {};           // for observations
  Weights sample_weight = {};   // positive; a weight of 3 is three copies of the row
  double gini_threshold = 0.3;  // for Genie
};

namespace detail {

template <class T>
Problem problem_of(const Distances<T>& distances, Index items, LinkageMethod method) {
  using enum Geometry;
  const PreparedRows<T>* rows = distances.observations();
  const Geometry geometry = !rows ? distances.stored().empty() ? computed : stored
                            : rows->kind() == MetricKind::euclidean ? euclidean
                            : rows->recipe().from_square            ? euclidean_like
                                                                    : other_metric;
  return {.method = method,
          .geometry = geometry,
          .items = items,
          .columns = rows ? rows->view().cols : 0};
}

/// Runs one engine on the items.
template <class T>
class Linker {
 public:
  Linker(const Distances<T>& distances, const Items& items, LinkageMethod method,
         const Thresholds& limits, const Context& context)
      : distances_(distances), items_(items), method_(method), limits_(limits), context_(context) {}

  /// The merges in order or, from a spanning tree, its edges from the shortest up.
  COVEY_NOINLINE Merges run(Engine engine) const {
    using enum Engine;
    switch (engine) {
      case prim_on_points:
        return sorted(from_squares(prim_on(points().view(), context_)));
      case prim:
        return sorted(prim_on(distances_, items_.rows, context_));
      case boruvka_on_tree:
        return sorted(from_squares(TreeBoruvka(points().view(), context_).run()));
      case boruvka_on_matrix: {
        const Buffer<double> squares = matrix_of_points(MetricKind::sqeuclidean);
        const StoredDistances<double> stored(squares, context_);
        return sorted(from_squares(boruvka_on(stored, all_rows(items_.size()), context_)));
      }
      case boruvka:
        return sorted(boruvka_on(distances_, items_.rows, context_));
      case ward_chain:
        return sorted(ward_by_chain(points().view(), items_.weights, context_));
      case ward_rounds:
        return sorted(ward_by_rounds(points().view(), items_.weights, limits_, context_));
      case greedy_on_tree:
        return link_greedily(points().view(), items_.weights, method_, context_);
      case tree_then_matrix:
        return link_by_tree_then_matrix(points().view(), items_.weights, method_, limits_,
                                        context_);
      case matrix_greedy:
      case matrix_rounds:
        break;
    }
    // Squares of float32 distances would lose the digits that the other engines keep.
    if (is_geometric(method_) && distances_.observations())
      return link_matrix(matrix_of_points(MetricKind::euclidean), items_.weights, method_, engine,
                         context_);
    return link_matrix(matrix(), items_.weights, method_, engine, context_);
  }

 private:
  static constexpr const char* matrix_name = "the distance matrix of this linkage";

  /// Ward's costs are squares times products of weights, which reach this.
  double total_weight() const {
    return std::max(1.0, std::reduce(items_.weights.begin(), items_.weights.end()));
  }

  COVEY_NOINLINE Matrix<double> points() const {
    Matrix<double> points = item_points(distances_.observations()->view(), items_, context_);
    if (is_geometric(method_)) {
      const double terms = 4 * std::pow(total_weight(), 2) * double(points.cols);
      check_overflow<double>(check_finite(points.view(), "X", context_), terms, true, "X");
    }
    return points;
  }

  COVEY_NOINLINE Buffer<double> matrix_of_points(MetricKind kind) const {
    const Context::Stage stage(context_, 0, items_.size());
    const Matrix<double> all = points();
    const ObservedDistances<double> distances(all.view(), {.kind = kind}, context_);
    return condensed_matrix(distances, all_rows(all.rows), matrix_name, context_);
  }

  COVEY_NOINLINE Buffer<T> matrix() const {
    const Context::Stage stage(context_, 0, items_.size());
    Buffer<T> values = condensed_matrix(distances_, items_.rows, matrix_name, context_);
    if (!is_geometric(method_)) return values;
    const double largest =
        distances_.stored().empty() ? extent_of<T>(values, context_).high : distances_.largest();
    check_overflow<T>(largest, total_weight(), true, "the distance matrix");
    check_overflow<double>(largest, std::pow(total_weight(), 2), true, "the distance matrix");
    check_underflow<T>(largest, "the distance matrix");
    return values;
  }

  COVEY_NOINLINE Merges from_squares(Merges edges) const {
    const auto from_square = distances_.observations()->recipe().from_square;
    for (Merge& edge : edges) edge.height = from_square(edge.height);
    return edges;
  }

  Merges sorted(Merges merges) const {
    sort_by_height(merges, context_);
    return merges;
  }

  const Distances<T>& distances_;
  const Items& items_;
  const LinkageMethod method_;
  const Thresholds& limits_;
  const Context& context_;
};

template <class T>
COVEY_NOINLINE Dendrogram agglomerate(const Distances<T>& distances, const LinkageOptions& options,
                                      const Context& context, const Thresholds& limits = {}) {
  const LinkageMethod method = options.method;
  check_weights(options.sample_weight, distances.size(), /*allow_zero=*/false);
  require(options.gini_threshold >= 0 && options.gini_threshold <= 1,
          "gini_threshold must be from 0 to 1, not ", options.gini_threshold);
  const Items items = distinct_items(distances, options.sample_weight, context);
  if (items.size() == 1) return to_dendrogram(items.duplicates);

  const Engine engine = plan(problem_of(distances, items.size(), method), limits);
  Merges merges = Linker<T>(distances, items, method, limits, context).run(engine);
  COVEY_ASSERT(std::ssize(merges) == items.size() - 1);
  if (method == LinkageMethod::genie)
    merges = genie_order(merges, items.weights, options.gini_threshold, context);
  // These methods have no inversions, so one that shows is rounding.
  for (std::size_t i = 1; i < merges.size() && is_reducible(method); ++i)
    merges[i].height = std::max(merges[i].height, merges[i - 1].height);
  return to_dendrogram(with_duplicates(std::move(merges), items));
}

}  // namespace detail

/// The exact agglomerative tree of the rows of X, with heights on SciPy's scale. Identical rows
/// merge first. Ward, centroid and median linkage take only the Euclidean metric. A method that
/// needs a matrix throws OutOfMemory, before it starts, if that does not fit.
template <Real T>
Dendrogram linkage(MatrixView<T> X, const LinkageOptions& options = {},
                   const Context& context = Context{}) {
  detail::require(
      !detail::is_geometric(options.method) ||
          detail::simplified(options.metric) == MetricKind::euclidean,
      "ward, centroid and median linkage need the euclidean metric; use average, complete or "
      "single with other metrics");
  return detail::agglomerate(detail::ObservedDistances<T>(X, options.metric, context), options,
                             context);
}

/// The same from a condensed matrix, which stays unchanged, or from a Dissimilarity, which is asked
/// for each pair once. Ward, centroid and median linkage take the values for Euclidean distances.
/// Items at distance 0 are not merged beforehand, so Genie's rule can come before them.
template <GivenDistances Input>
Dendrogram linkage(const Input& distances, const LinkageOptions& options = {},
                   const Context& context = Context{}) {
  return detail::agglomerate(detail::distances_of(distances, context), options, context);
}

}  // namespace covey
