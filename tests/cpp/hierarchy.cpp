#include "check.hpp"

using namespace covey;

void test_trees() {
  const Context context(3);
  for (const Index d : {2, 20}) {
    const auto X = blobs<double>(d == 2 ? 3300 : 2100, d);
    const Buffer<double> stored = pdist(X.view());
    const std::span<const double> D(stored);
    for (int method = 0; method <= int(LinkageMethod::genie); ++method) {
      const LinkageOptions options{.method = LinkageMethod(method)};
      const Dendrogram from_points = linkage(X.view(), options, context),
                       from_matrix = linkage(D, options, context);
      CHECK(std::ranges::equal(from_points.linkage.values, from_matrix.linkage.values,
                               [](double a, double b) { return near(a, b); }));
      CHECK(linkage(blobs<double>(900, d, true).view(), options, context).n_leaves() == 900);
    }
  }

  const double points[] = {4, 4, 8, 4, 15, 8, 24, 4, 24, 12};
  const MatrixView five(points, 5, 2);
  const Buffer<double> stored = pdist(five);
  const std::span<const double> D(stored);
  const Dendrogram tree = linkage(five);
  CHECK(near(tree.linkage.row(3)[2], 24.0499, 1e-5));
  CHECK(cut(tree, 2) == Labels{0, 0, 1, 1, 1});
  CHECK(cut_at_height(tree, 8) == Labels{0, 0, 1, 2, 2});
  CHECK(cophenetic(optimal_order(tree, D)) == cophenetic(tree));
  CHECK(cophenetic_correlation(tree, D) > 0.7);
  CHECK(diana(five).linkage.values == diana(D).linkage.values);
  CHECK(structure_coefficient(diana(blobs<double>(700, 3).view(), {}, context)) > 0.9);
  CHECK(refuses([&] { cut(tree, 6); }));
  CHECK(refuses([&] { linkage(five, {.metric = {MetricKind::cosine}}); }));

  const std::int8_t bits[] = {0, 0, 1, 1, 1, -1, 0, 0};
  const Mona rules = mona(MatrixView(bits, 4, 2));
  CHECK(rules.labels == Labels{0, 1, 1, 0});
  CHECK(mona_predict(MatrixView(bits, 4, 2), rules.splits, rules.fills) == rules.labels);
}
