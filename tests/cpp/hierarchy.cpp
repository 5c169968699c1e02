#include "check.hpp"

#include <covey/hierarchy/cophenetic.hpp>
#include <covey/hierarchy/divisive/diana.hpp>
#include <covey/hierarchy/linkage.hpp>
#include <covey/hierarchy/optimal_order.hpp>
#include <covey/stats/silhouette.hpp>

#include "oracle.hpp"

using namespace covey;
using check::blobs;
using check::method_names;

// These sizes are above the default thresholds, and enough for the threads to share the work.
TEST(large_trees_from_points_equal_those_from_a_matrix) {
  const Context context(3);
  for (const Index d : {2, 20}) {
    const auto X = blobs<double>(d == 2 ? 3300 : 2100, d);
    const Buffer<double> D = pdist(X.view());
    for (int method = 0; method <= int(LinkageMethod::genie); ++method) {
      const check::Case input(method_names[method], " in ", d, " columns");
      const LinkageOptions options{.method = LinkageMethod(method)};
      CHECK_NEAR(linkage(X.view(), options, context).linkage.values,
                 linkage(D, options, context).linkage.values, 1e-9);
    }
  }
}

TEST(a_tree_of_five_points_answers_questions) {
  const double points[] = {4, 4, 8, 4, 15, 8, 24, 4, 24, 12};
  const MatrixView five(points, 5, 2);
  const Buffer<double> stored = pdist(five);
  const std::span<const double> D(stored);
  const Dendrogram tree = linkage(five);
  CHECK_NEAR(tree.linkage.row(3)[2], 24.0499, 1e-5);
  CHECK_EQUAL(cut(tree, 2), Labels{0, 0, 1, 1, 1});
  CHECK_EQUAL(cut_at_height(tree, 8), Labels{0, 0, 1, 2, 2});
  CHECK_EQUAL(cophenetic(optimal_order(tree, D)), cophenetic(tree));
  CHECK_LESS(0.7, cophenetic_correlation(tree, D));
  CHECK_REFUSED("not 6", cut(tree, 6));
  CHECK_REFUSED("euclidean", linkage(five, {.metric = {.kind = MetricKind::cosine}}));
}

TEST(diana_and_the_silhouette_see_clear_groups) {
  const Context context(3);
  CHECK_LESS(0.9, structure_coefficient(diana(blobs<double>(700, 3).view(), {}, context)));
  const auto X = blobs<double>(3000, 6);
  CHECK_LESS(0.6, silhouette(X.view(), check::blob_labels(X.rows), {}, context));
}
