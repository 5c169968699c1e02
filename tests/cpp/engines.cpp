#include "check.hpp"

#include <covey/distance/pairwise.hpp>
#include <covey/hierarchy/linkage.hpp>

#include "oracle.hpp"

using namespace covey;
using check::blobs;
using check::method_names;
using detail::Engine;
using detail::Geometry;
using detail::Thresholds;

namespace {

constexpr int engine_count = int(Engine::matrix_rounds) + 1;

/// An engine, the problems that it serves, and thresholds under which it gets them at any size.
struct Route {
  const char* name;
  Engine engine;
  std::vector<LinkageMethod> methods;
  std::vector<Geometry> geometries;
  Thresholds limits;
};

constexpr Index any = max_rows;

/// Thresholds that every input is above.
Thresholds as_if_large() {
  return {.prim_items = 0,
          .prim_values = any,
          .prim_columns = any,
          .prim_values_of_other_metrics = 0,
          .matrix_items_per_column = 0,
          .matrix_items = 0,
          .chain_items = 0,
          .chain_columns = any,
          .cached_matrix_items = 0,
          .centre_bound_columns = any,
          .centre_bound_items = 0,
          .handover_columns = 0,
          .handover_clusters = 0};
}

/// The same, except that every input is below the named ones.
Thresholds below(std::initializer_list<Index Thresholds::*> raised) {
  Thresholds limits = as_if_large();
  for (const auto field : raised) limits.*field = any;
  return limits;
}

std::vector<Route> routes() {
  using enum LinkageMethod;
  using enum Geometry;
  using T = Thresholds;
  const std::vector spanning{single, genie}, by_members{complete, average, weighted};
  const std::vector points{euclidean, euclidean_like}, given{euclidean, stored, computed};
  const std::vector all{euclidean, euclidean_like, other_metric, stored, computed};
  return {{.name = "prim_on_points",
           .engine = Engine::prim_on_points,
           .methods = spanning,
           .geometries = points,
           .limits = below({&T::prim_items})},
          {.name = "prim",
           .engine = Engine::prim,
           .methods = spanning,
           .geometries = {other_metric, computed},
           .limits = below({&T::prim_values_of_other_metrics})},
          {.name = "boruvka_on_tree",
           .engine = Engine::boruvka_on_tree,
           .methods = spanning,
           .geometries = points,
           .limits = as_if_large()},
          {.name = "boruvka_on_matrix",
           .engine = Engine::boruvka_on_matrix,
           .methods = spanning,
           .geometries = points,
           .limits = below({&T::matrix_items_per_column})},
          {.name = "boruvka",
           .engine = Engine::boruvka,
           .methods = spanning,
           .geometries = {other_metric, stored},
           .limits = as_if_large()},
          {.name = "ward_chain",
           .engine = Engine::ward_chain,
           .methods = {ward},
           .geometries = {euclidean},
           .limits = below({&T::chain_items})},
          {.name = "ward_rounds",
           .engine = Engine::ward_rounds,
           .methods = {ward},
           .geometries = {euclidean},
           .limits = as_if_large()},
          {.name = "ward_rounds, handing over to matrix_rounds",
           .engine = Engine::ward_rounds,
           .methods = {ward},
           .geometries = {euclidean},
           .limits = below({&T::handover_clusters})},
          {.name = "ward_rounds, handing over to matrix_greedy",
           .engine = Engine::ward_rounds,
           .methods = {ward},
           .geometries = {euclidean},
           .limits = below({&T::handover_clusters, &T::cached_matrix_items})},
          {.name = "greedy_on_tree",
           .engine = Engine::greedy_on_tree,
           .methods = {centroid, median},
           .geometries = {euclidean},
           .limits = as_if_large()},
          {.name = "tree_then_matrix, ending in matrix_rounds",
           .engine = Engine::tree_then_matrix,
           .methods = by_members,
           .geometries = {euclidean},
           .limits = as_if_large()},
          {.name = "tree_then_matrix, ending in matrix_greedy",
           .engine = Engine::tree_then_matrix,
           .methods = by_members,
           .geometries = {euclidean},
           .limits = below({&T::cached_matrix_items})},
          {.name = "matrix_greedy",
           .engine = Engine::matrix_greedy,
           .methods = by_members,
           .geometries = all,
           .limits = below({&T::cached_matrix_items, &T::centre_bound_items})},
          {.name = "matrix_greedy on squares",
           .engine = Engine::matrix_greedy,
           .methods = {centroid, median, ward},
           .geometries = given,
           .limits = below({&T::cached_matrix_items, &T::matrix_items})},
          {.name = "matrix_rounds",
           .engine = Engine::matrix_rounds,
           .methods = by_members,
           .geometries = all,
           .limits = below({&T::centre_bound_items})},
          {.name = "matrix_rounds on squares",
           .engine = Engine::matrix_rounds,
           .methods = {ward},
           .geometries = given,
           .limits = below({&T::matrix_items})}};
}

/// Rows of log-normal length. The short ones are the nearest to most, so few pairs are mutual.
template <class T>
Matrix<T> unequal_lengths(Index n, Index d, double spread) {
  detail::Random random(4);
  Matrix<T> X(n, d);
  for (Index i = 0; i < n; ++i) {
    const double length = std::exp(spread * random.normal());
    for (Index j = 0; j < d; ++j) X.row(i)[j] = T(length * random.normal());
  }
  return X;
}

template <class T>
Matrix<T> rows_handed_over() {
  return unequal_lengths<T>(160, 40, 0.3);
}

template <class T>
struct Input {
  const char* name;
  Matrix<T> X;
};

template <class T>
std::vector<Input<T>> inputs() {
  Matrix<T> grid(0, 2), line(70, 1);
  for (Index i = 0; i < 132; ++i) {
    const T point[] = {T(i % 11), T(i / 11)};
    grid.append(point);
  }
  for (Index i = 0; i < line.rows; ++i) line.values[i] = T(std::pow(1.1, double(i)));
  return {{.name = "two rows", .X = blobs<T>(2, 3)},
          {.name = "three rows", .X = blobs<T>(3, 1)},
          {.name = "blobs", .X = blobs<T>(150, 3)},
          {.name = "long rows", .X = blobs<T>(90, 37)},
          {.name = "ties and duplicates", .X = blobs<T>(170, 2, /*coarse=*/true)},
          {.name = "a full grid", .X = grid},
          {.name = "a line with growing gaps", .X = line},
          {.name = "very unequal lengths", .X = unequal_lengths<T>(160, 40, 1)},
          {.name = "rows that Ward hands over", .X = rows_handed_over<T>()}};
}

/// Whole numbers, which keep some ties, and fractions.
std::vector<double> mixed_weights(Index n) {
  detail::Random random(5);
  std::vector<double> weights(n);
  for (double& weight : weights) weight = double(1 + random.below(12)) / 4;
  return weights;
}

MetricKind metric_for(Geometry geometry) {
  if (geometry == Geometry::euclidean_like) return MetricKind::sqeuclidean;
  return geometry == Geometry::other_metric ? MetricKind::cityblock : MetricKind::euclidean;
}

/// The square matrix, by the definitions and in double.
template <class T>
Matrix<double> plain_distances(const Matrix<T>& X, MetricKind kind) {
  Matrix<double> D(X.rows, X.rows);
  for (Index i = 0; i < X.rows; ++i)
    for (Index j = 0; j < X.rows; ++j) {
      double sum = 0;
      for (Index c = 0; c < X.cols; ++c) {
        const double gap = std::abs(double(X.row(i)[c]) - X.row(j)[c]);
        sum += kind == MetricKind::cityblock ? gap : gap * gap;
      }
      D.row(i)[j] = kind == MetricKind::euclidean ? std::sqrt(sum) : sum;
    }
  return D;
}

template <class T>
void check_route(const Route& route, const detail::Distances<T>& distances, const Matrix<double>& D,
                 const Context& context) {
  const double tolerance = std::same_as<T, float> ? 1e-5 : 1e-11;
  const Index items = detail::distinct_items(distances, {}, context).size();
  for (const LinkageMethod method : route.methods)
    for (const std::vector<double>& weights : {std::vector<double>(), mixed_weights(D.rows)}) {
      const check::Case of_method(method_names[int(method)], weights.empty() ? "" : ", weights");
      const Engine planned = plan(detail::problem_of(distances, items, method), route.limits);
      CHECK_EQUAL(planned, route.engine);
      const LinkageOptions options{.method = method,
                                   .sample_weight = weights,
                                   .gini_threshold = check::Oracle::gini_threshold};
      const Dendrogram tree = detail::agglomerate(distances, options, context, route.limits);
      CHECK_NO_FAULT(check::Oracle(D, weights, method).replay(tree, tolerance), "the oracle");
    }
}

template <class T>
void check_routes() {
  const Context context(3);
  for (const auto& [name, X] : inputs<T>())
    for (const Route& route : routes())
      for (const Geometry geometry : route.geometries) {
        const check::Case input(route.name, " on ", name, " in ", check::type_name<T>,
                                ", geometry ", int(geometry));
        const Metric metric{.kind = metric_for(geometry)};
        const Matrix<double> D = plain_distances(X, metric.kind);
        if (geometry == Geometry::stored) {
          const Buffer<T> condensed = squareform(Matrix<T>(D.view()).view());
          check_route(route, detail::distances_of(condensed, context), D, context);
        } else if (geometry == Geometry::computed) {
          const auto items = from_function(D.rows, [&](Index i, Index j) { return D.row(i)[j]; });
          check_route(route, detail::distances_of(items, context), D, context);
        } else {
          check_route(route, detail::ObservedDistances<T>(X.view(), metric, context), D, context);
        }
      }
}

}  // namespace

TEST(engines_all_have_a_route) {
  std::vector<int> has_route(engine_count);
  for (const Route& route : routes()) has_route.at(int(route.engine)) = 1;
  CHECK_EQUAL(has_route, std::vector<int>(engine_count, 1));
}

TEST(engines_agree_with_the_oracle_in_float) { check_routes<float>(); }

TEST(engines_agree_with_the_oracle_in_double) { check_routes<double>(); }

// A handover changes no tree. It shows only in the order of the merges before they are sorted.
TEST(engines_reach_wards_handover) {
  const auto X = rows_handed_over<double>();
  const std::vector<double> weights(X.rows, 1);
  const auto heights = [&](const Thresholds& limits) {
    std::vector<float> rounded;
    for (const detail::Merge& merge : ward_by_rounds(X.view(), weights, limits, Context{}))
      rounded.push_back(float(merge.height));
    return rounded;
  };
  CHECK(heights(below({&Thresholds::handover_clusters})) != heights(as_if_large()));
}

TEST(the_oracle_finds_a_wrong_tree) {
  using enum LinkageMethod;
  const auto X = blobs<double>(40, 3);
  const Matrix<double> D = plain_distances(X, MetricKind::euclidean);
  Dendrogram tree = linkage(X.view(), {.method = average});
  CHECK(check::Oracle(D, {}, average).replay(tree, 1e-9).empty());
  CHECK(!check::Oracle(D, {}, weighted).replay(tree, 1e-9).empty());
  tree.linkage.row(20)[2] *= 1 + 1e-8;
  CHECK(!check::Oracle(D, {}, average).replay(tree, 1e-9).empty());

  // Both heights are right for their pairs, but the first pair is not the closest.
  const double line[] = {0, 1, 3}, merges[] = {1, 2, 2, 2, 0, 3, 1, 3};
  const Dendrogram hasty{.linkage = Matrix<double>(MatrixView(merges, 2, 4))};
  const Matrix<double> three(MatrixView(line, 3, 1));
  check::Oracle oracle(plain_distances(three, MetricKind::euclidean), {}, single);
  CHECK(!oracle.replay(hasty, 1e-9).empty());
}
