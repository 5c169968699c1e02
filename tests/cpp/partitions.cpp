#include "check.hpp"

#include <covey/partition/choose_k.hpp>
#include <covey/partition/isodata.hpp>
#include <covey/partition/kmeans.hpp>
#include <covey/stats/scores.hpp>
#include <covey/vq/lbg.hpp>

#include "cells.hpp"

using namespace covey;
using check::blobs;
using check::plain_cells;
using detail::Assigner;
using detail::Random;

namespace {

/// Room for bounds and a packed copy, for bounds alone, and for neither.
template <class T>
std::vector<double> cache_sizes(const Matrix<T>& X) {
  return {detail::default_cache_bytes, double(X.values.size() * sizeof(T) - 1), 0};
}

/// Centres drift, jump, come and go.
template <class T>
void disturb(Matrix<T>& centers, int step, const Cells& cells, const Matrix<T>& X, Random& random) {
  if (step % 3 == 0) centers = Matrix<T>(cells.means.view());
  if (step % 4 == 1) centers.remove(random.below(centers.rows));
  for (int i = 0; i < 4 && step % 5 == 2; ++i) centers.append(X.row(random.below(X.rows)));
  if (step % 7 == 3) std::copy_n(X.row(random.below(X.rows)), X.cols, centers.row(0));
}

bool check_cells(const Cells& cells, const Cells& expected) {
  return CHECK_EQUAL(cells.weights, expected.weights) &&
         CHECK_NEAR(cells.error, expected.error, 1e-5) &&
         CHECK_NEAR(cells.means.values, expected.means.values, 1e-10, 1);
}

/// An Assigner on the stored rows must follow `predict` on their copy in T.
template <class T, class Stored>
void check_assigner(const Matrix<Stored>& stored) {
  const Context context(3);
  const Matrix<T> X(stored.view());
  for (const double cache : cache_sizes(X)) {
    Assigner<T> assigner(stored.view(), {}, context, cache);
    Matrix<T> centers(MatrixView(X.row(0), 90, X.cols));
    Random random(1);
    for (int step = 0; step < 40; ++step) {
      const check::Case input(X.rows, " x ", X.cols, " in ", check::type_name<T>, ", ",
                              sizeof(Stored), " bytes a value, a cache of ", cache, ", step ",
                              step);
      const Cells cells = assigner.assign(centers.view());
      const Labels labels = predict(X.view(), centers.view());
      if (!CHECK_EQUAL(assigner.labels(), labels)) break;
      if (!check_cells(cells, plain_cells(X.view(), centers.view(), labels))) break;
      disturb(centers, step, cells, X, random);
    }
  }
}

template <class T, class Stored>
void check_narrow_rows(Index n, Index d, double scale, double offset) {
  const auto unscaled = blobs<double>(n, d);
  Matrix<Stored> stored(n, d);
  for (Index i = 0; i < n * d; ++i) stored.values[i] = Stored(offset + scale * unscaled.values[i]);
  const Matrix<T> wide(stored.view());
  const MatrixView centers(wide.row(5), 33, d);
  CHECK_EQUAL(predict(stored.view(), centers), predict(wide.view(), centers));
  check_assigner<T>(stored);
}

struct Placement {
  double scale = 1, offset = 0;
  double far_row = 0, far_center = 0;  // how far one of each lies off, in units of the scale
};

/// Each centre has a twin that float32 cannot tell from it.
void check_screen(const Placement& placement) {
  const auto [scale, offset, far_row, far_center] = placement;
  const check::Case input("scale ", scale, ", offset ", offset, ", a row at ", far_row,
                          ", a centre at ", far_center);
  const Context context(3);
  Random random(2);
  Matrix<double> X(600, 45), centers(70, X.cols);
  for (double& x : X.values) x = offset + scale * random.uniform();
  X.row(599)[3] += scale * far_row;
  Assigner<double> assigner(X.view(), {}, context);
  for (Index step = 0; step < 6; ++step) {
    for (Index c = 0; c < centers.rows; ++c)
      for (Index j = 0; j < X.cols; ++j)
        centers.row(c)[j] =
            X.row(c / 2)[j] + scale * (1e-7 * random.uniform() + 0.02 * double(step * step));
    centers.row(69)[3] += scale * far_center;
    assigner.assign(centers.view());
    CHECK_EQUAL(assigner.labels(), predict(X.view(), centers.view()));
  }
}

}  // namespace

TEST(assigners_follow_moving_centres) {
  for (const bool coarse : {false, true}) {
    const check::Case ties(coarse ? "ties" : "no ties");
    check_assigner<float>(blobs<float>(3001, 3, coarse));
    check_assigner<double>(blobs<double>(700, 21, coarse));
    check_assigner<double>(blobs<double>(700, 67, coarse));
  }
  check_assigner<float>(blobs<float>(500, 200));
}

TEST(narrow_rows_give_the_results_of_their_wide_copy) {
  check_narrow_rows<float, std::uint8_t>(1501, 3, 11, 0);
  check_narrow_rows<double, std::uint8_t>(403, 67, 11, 0);
  check_narrow_rows<float, std::int8_t>(403, 21, 10, -115);
  check_narrow_rows<double, std::uint16_t>(403, 5, 100, 60'000);
}

TEST(the_screen_changes_no_label) {
  for (const double scale : {1.0, 1e-120, 1e-60, 1e100}) check_screen({.scale = scale});
  for (const double distance : {1e4, 1e9, 1e50}) {
    check_screen({.far_row = distance});
    check_screen({.far_center = distance});
  }
  check_screen({.offset = 1e8});
}

TEST(float32_far_from_the_origin_fits_as_float64) {
  Random random(3);
  Matrix<float> X(2000, 2);
  for (float& x : X.values) x = float(1e6 + random.normal());
  const Matrix<double> wide(X.view());
  CHECK_EQUAL(kmeans(X.view(), MatrixView(X.row(0), 8, 2)).labels,
              kmeans(wide.view(), MatrixView(wide.row(0), 8, 2)).labels);
  CHECK_EQUAL(lbg(X.view(), 8).distortion(), lbg(wide.view(), 8).distortion());
}

TEST(partitions_find_five_clear_groups) {
  const Context context(3);
  const auto X = blobs<double>(3000, 6);
  const Labels truth = check::blob_labels(X.rows);
  for (int method = 0; method <= int(KMeansMethod::exchange); ++method) {
    const check::Case of_method("method ", method);
    const auto fit = kmeans(X.view(), 5, {.method = KMeansMethod(method)}, context);
    CHECK_EQUAL(adjusted_rand(fit.labels, truth), 1);
  }
  CHECK(forgy(X.view(), 5).converged);
  CHECK_EQUAL(choose_k(X.view(), {1, 2, 3, 4, 5, 6, 7}, {}, context).best, 5);
  CHECK_EQUAL(choose_k(X.view()).best, 5);
  CHECK_EQUAL(isodata(X.view(), 2, {.max_std = 2, .min_distance = 6}).partition.centers.rows, 5);
  CHECK_EQUAL(lbg(X.view(), 37, {}, context).vectors.rows, 37);
  CHECK_LESS(1000, calinski_harabasz(X.view(), truth));
  CHECK_LESS(davies_bouldin(X.view(), truth), 0.6);

  const Matrix<double> within = scatter(X.view(), truth, context).within;
  double trace = 0;
  for (Index j = 0; j < X.cols; ++j) trace += within.row(j)[j];
  CHECK_NEAR(trace, kmeans(X.view(), 5).sse, 1e-9);
}

TEST(partitions_refuse_a_k_that_cannot_be) {
  const double values[] = {1, 2, 1, 2, 3, 3};
  const MatrixView X(values, 6, 1);
  CHECK_REFUSED("at least 1", kmeans(X, 0));
  const auto error = check::thrown_by<TooFewDistinctRows>([&] { kmeans(X, 4); });
  if (!CHECK(error.has_value())) return;
  CHECK_EQUAL(error->k, 4);
  CHECK_EQUAL(error->distinct, 3);
}
