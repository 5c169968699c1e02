#include "check.hpp"

#include <covey/distance/pairwise.hpp>
#include <covey/hierarchy/divisive/diana.hpp>
#include <covey/hierarchy/linkage.hpp>
#include <covey/stats/silhouette.hpp>

#include "oracle.hpp"

using namespace covey;
using check::blobs;
using check::method_names;

namespace {

/// A user's own Dissimilarity, which counts the calls and notes any that break the contract.
struct Points {
  const Matrix<double>& X;
  mutable std::atomic<Index> calls{0}, bad_calls{0};

  std::size_t size() const { return std::size_t(X.rows); }
  double operator()(Index i, Index j) const {
    ++calls;
    if (i >= 0 && i < j && j < X.rows)
      return std::sqrt(detail::squared_distance(X.row(i), X.row(j), X.cols));
    ++bad_calls;
    return 0;
  }
};

template <GivenDistances Given>
void check_same_as_observations(const char* name, const Given& given, const Matrix<double>& X) {
  const check::Case input(name);
  const Context context(3);
  for (int method = 0; method <= int(LinkageMethod::genie); ++method) {
    const check::Case of_method(method_names[method]);
    const LinkageOptions options{.method = LinkageMethod(method)};
    CHECK_NEAR(linkage(given, options, context).linkage.values,
               linkage(X.view(), options).linkage.values, 1e-9);
  }
  CHECK_NEAR(diana(given, context).linkage.values, diana(X.view()).linkage.values, 1e-9);
  const Labels labels = check::blob_labels(X.rows);
  CHECK_NEAR(silhouette_samples(given, labels, context), silhouette_samples(X.view(), labels), 1e-9,
             1);
  CHECK_NEAR(silhouette(given, labels, context), silhouette(X.view(), labels), 1e-9);
}

template <GivenDistances Given>
void check_refused_everywhere(const char* words, const Given& given, Index n) {
  for (const LinkageMethod method : {LinkageMethod::single, LinkageMethod::average})
    CHECK_REFUSED(words, linkage(given, {.method = method}));
  CHECK_REFUSED(words, diana(given));
  CHECK_REFUSED(words, silhouette(given, check::blob_labels(n)));
}

}  // namespace

TEST(dissimilarities_give_the_results_of_observations) {
  const auto X = blobs<double>(230, 4);
  const Points points{.X = X};
  check_same_as_observations("a user's type", points, X);
  check_same_as_observations("a function", from_function(X.rows, std::cref(points)), X);
  const Buffer<double> D = pdist(points);
  CHECK_NEAR(D, pdist(X.view()), 1e-14);
  check_same_as_observations("a std::vector", std::vector<double>(D.begin(), D.end()), X);
  CHECK_EQUAL(points.bad_calls.load(), 0);
}

TEST(dissimilarities_are_asked_once_a_pair_by_linkage) {
  const auto X = blobs<double>(230, 4);
  for (int method = 0; method <= int(LinkageMethod::genie); ++method) {
    const check::Case of_method(method_names[method]);
    const Points points{.X = X};
    linkage(points, {.method = LinkageMethod(method)}, Context(3));
    CHECK_EQUAL(points.calls.load(), pair_count(X.rows));
  }
}

TEST(dissimilarities_that_are_negative_or_not_finite_are_refused) {
  constexpr Index n = 50;
  for (const double bad : {-1.0, std::nan(""), detail::infinity<double>}) {
    const check::Case value("the value ", bad);
    std::vector<double> D(pair_count(n), 1);
    D[pair_index(n, 7, 31)] = bad;
    const auto items = from_function(n, [&](Index i, Index j) { return D[pair_index(n, i, j)]; });
    check_refused_everywhere("items 7 and 31", items, n);
    check_refused_everywhere("row 7, column 31", D, n);
  }
  CHECK_REFUSED("number of items", linkage(from_function(0, [](Index, Index) { return 1; })));
}
