#include "check.hpp"

using namespace covey;

namespace {

/// With bounds and a packed copy, with bounds alone, and with neither, as centres drift, jump, come
/// and go.
template <class T>
void test_assigners(Index n, Index d, bool coarse, const Context& context) {
  const auto X = blobs<T>(n, d, coarse);
  for (const double cache : {default_cache_bytes, double(n * d * sizeof(T) - 1), 0.0}) {
    Assigner<T> assigner(X.view(), {}, context, cache);
    Matrix<T> centers(MatrixView(X.row(0), 90, d));
    Random random(1);
    bool same = true;
    for (int step = 0; step < 40; ++step) {
      const Cells cells = assigner.assign(centers.view());
      const Cells fresh = Assigner<T>(X.view(), {}, context).assign(centers.view());
      same &= assigner.labels() == predict(X.view(), centers.view()) &&
              cells.weights == fresh.weights && near(cells.error, fresh.error, 1e-5) &&
              std::ranges::equal(cells.means.values, fresh.means.values,
                                 [](double a, double b) { return std::abs(a - b) < 1e-9; });
      if (step % 3 == 0) centers = Matrix<T>(cells.means.view());
      if (step % 4 == 1) centers.remove(random.below(centers.rows));
      for (int i = 0; i < 4 && step % 5 == 2; ++i) centers.append(X.row(random.below(n)));
      if (step % 7 == 3) std::copy_n(X.row(random.below(n)), d, centers.row(0));
    }
    CHECK(same);
  }
}

/// Each centre has a twin that float32 cannot tell from it, and one row and one centre may lie far
/// off.
void test_screen(double scale, double offset, double far_row, double far_center,
                 const Context& context) {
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
    CHECK(assigner.labels() == predict(X.view(), centers.view()));
  }
}

void test_float32_far_from_the_origin() {
  Random random(3);
  Matrix<float> X(2000, 2);
  for (float& x : X.values) x = float(1e6 + random.normal());
  const Matrix<double> wide(X.view());
  CHECK(kmeans(X.view(), MatrixView(X.row(0), 8, 2)).labels ==
        kmeans(wide.view(), MatrixView(wide.row(0), 8, 2)).labels);
  CHECK(lbg(X.view(), 8).distortion() == lbg(wide.view(), 8).distortion());
}

}  // namespace

void test_partitions() {
  const Context context(3);
  for (const bool coarse : {false, true}) {
    test_assigners<float>(3001, 3, coarse, context);
    test_assigners<double>(700, 21, coarse, context);
  }
  test_assigners<float>(500, 200, false, context);
  for (const bool coarse : {false, true}) test_assigners<double>(700, 67, coarse, context);
  for (const double scale : {1.0, 1e-120, 1e-60, 1e100}) test_screen(scale, 0, 0, 0, context);
  for (const double far : {1e4, 1e9, 1e50}) {
    test_screen(1, 0, far, 0, context);
    test_screen(1, 0, 0, far, context);
  }
  test_screen(1, 1e8, 0, 0, context);

  test_float32_far_from_the_origin();

  const auto X = blobs<double>(3000, 6);
  Labels truth(X.rows);
  for (Index i = 0; i < X.rows; ++i) truth[i] = i % 5;
  for (int method = 0; method <= int(KMeansMethod::exchange); ++method)
    CHECK(adjusted_rand(kmeans(X.view(), 5, {.method = KMeansMethod(method)}, context).labels,
                        truth) == 1);
  CHECK(forgy(X.view(), 5).converged);
  CHECK(choose_k(X.view(), {1, 2, 3, 4, 5, 6, 7}, {}, context).best == 5);
  CHECK(choose_k(X.view()).best == 5);
  CHECK(isodata(X.view(), 2, {.max_std = 2, .min_distance = 6}).partition.centers.rows == 5);
  CHECK(lbg(X.view(), 37, {}, context).vectors.rows == 37);
  CHECK(silhouette(X.view(), truth, {}, context) > 0.6);
  CHECK(calinski_harabasz(X.view(), truth) > 1000 && davies_bouldin(X.view(), truth) < 0.6);
  CHECK(scatter(X.view(), truth, context).total.row(1)[1] > 0);
  CHECK(refuses([&] { kmeans(X.view(), 0); }));

  for (const SomMode mode : {SomMode::batch, SomMode::online}) {
    const Lattice lattice{6, 7, true, mode == SomMode::online};
    const Som<double> map = som(X.view(), lattice, {.mode = mode}, context);
    CHECK(map_errors(X.view(), map.weights.view(), lattice).quantization < 3);
    CHECK(umatrix(map.weights.view(), lattice).cols == 7);
  }

  const Row records[] = {0, 1, 0, 2, 1, 0, 2, 1, 2, 1, 1, 2, 2, 1, 1, 1, 1, 2, 1, 2, 1, 1, 2, 0, 1};
  const Condorcet votes = condorcet(MatrixView(records, 5, 5));
  CHECK(votes.labels == Labels{0, 0, 1, 1, 1} && votes.score == 4);
  CHECK(condorcet_predict(MatrixView(records, 5, 5), votes.labels, MatrixView(records, 5, 5)) ==
        votes.labels);
}
