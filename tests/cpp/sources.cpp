#include "check.hpp"

#include <covey/partition/kmeans.hpp>
#include <covey/som/quality.hpp>
#include <covey/som/som.hpp>
#include <covey/stats/scores.hpp>

#include "cells.hpp"

using namespace covey;
using check::blobs;
using check::plain_cells;

namespace {

/// The least that a user must write: plain loops, and no summary.
class PlainSource : public Source<double> {
 public:
  explicit PlainSource(MatrixView<double> X) : X_(X), labels_(X.rows), squares_(X.rows) {}

  Index rows() const override { return X_.rows; }
  Index dims() const override { return X_.cols; }

  Cells assign(MatrixView<double> centers) override {
    k_ = centers.rows;
    for (Index i = 0; i < X_.rows; ++i) {
      squares_[i] = detail::infinity<double>;
      for (Index c = 0; c < k_; ++c) {
        const double square = detail::squared_distance(X_.row(i), centers.row(c), X_.cols);
        if (square >= squares_[i]) continue;
        squares_[i] = square;
        labels_[i] = c;
      }
    }
    return plain_cells(X_, centers, labels_);
  }

  Survey<double> survey() override {
    Survey<double> survey{.errors = std::vector<double>(k_),
                          .farthest = Matrix<double>(k_, X_.cols),
                          .reach = std::vector<double>(k_)};
    for (Index i = 0; i < X_.rows; ++i) {
      const Index c = labels_[i];
      survey.errors[c] += squares_[i];
      if (squares_[i] < survey.reach[c]) continue;
      survey.reach[c] = squares_[i];
      std::copy_n(X_.row(i), X_.cols, survey.farthest.row(c));
    }
    return survey;
  }

 protected:
  MatrixView<double> X_;

 private:
  Labels labels_;
  std::vector<double> squares_;
  Index k_ = 0;
};

class SummarizingSource final : public PlainSource {
 public:
  using PlainSource::PlainSource;

  int summaries = 0;

  std::optional<Summary<double>> summary(Index count, Seeding seeding,
                                         std::uint64_t seed) override {
    ++summaries;
    return summarize(X_, {}, count, seeding, seed);
  }
};

void check_source(const char* name, Source<double>& source, const Matrix<double>& X) {
  const check::Case input(name);
  const Fit<double> fit = kmeans(source, 5);
  CHECK(fit.converged);
  CHECK_EQUAL(adjusted_rand(predict(X.view(), fit.centers.view()), check::blob_labels(X.rows)), 1);
  CHECK_NEAR(fit.cells.error, kmeans(X.view(), 5).sse, 1e-9);

  const Lattice lattice{.rows = 4, .cols = 5};
  const auto error_of = [&](const Som<double>& map) {
    return map_errors(X.view(), map.weights.view(), lattice).quantization;
  };
  CHECK_NEAR(error_of(som(source, lattice)), error_of(som(X.view(), lattice)), 0.1);
}

}  // namespace

TEST(sources_find_their_own_start) {
  const auto X = blobs<double>(1000, 6);
  PlainSource plain(X.view());
  check_source("no summary", plain, X);
  SummarizingSource summarizing(X.view());
  check_source("a summary", summarizing, X);
  CHECK_EQUAL(summarizing.summaries, 2);
}

TEST(sources_from_a_given_start_follow_rows_in_memory) {
  const auto X = blobs<double>(1000, 6);
  PlainSource source(X.view());
  const MatrixView start(X.row(0), 12, X.cols);
  CHECK_NEAR(kmeans(source, start).centers.values, kmeans(X.view(), start).centers.values, 1e-9, 1);
  const Lattice lattice{.rows = 3, .cols = 4};
  CHECK_NEAR(som(source, lattice, start).weights.values,
             som(X.view(), lattice, start).weights.values, 1e-9, 1);
}

TEST(sources_refuse_what_they_cannot_do) {
  const double values[] = {1, 2, 1, 2, 3, 3};
  PlainSource source(MatrixView(values, 6, 1));
  CHECK_REFUSED("at least 1", kmeans(source, 0));
  CHECK_REFUSED("only 3 distinct rows", kmeans(source, 4));
  CHECK_REFUSED("lloyd", kmeans(source, 2, {.method = KMeansMethod::hartigan}));
  CHECK_REFUSED("batch", som(source, {.rows = 1, .cols = 2}, {.mode = SomMode::online}));
}

TEST(a_summary_carries_the_weight_of_the_nearest_rows) {
  const auto X = blobs<double>(500, 3);
  std::vector<double> weights(X.rows);
  for (Index i = 0; i < X.rows; ++i) weights[i] = double(i % 4);
  const Summary<double> summary = summarize(X.view(), weights, 30, Seeding::kmeans_plus_plus, 7);
  CHECK_EQUAL(summary.rows.rows, 30);
  std::vector<double> expected(summary.rows.rows);
  const Labels labels = predict(X.view(), summary.rows.view());
  for (Index i = 0; i < X.rows; ++i) expected[labels[i]] += weights[i];
  CHECK_EQUAL(summary.weights, expected);

  const double repeats[] = {1, 2, 1, 2, 2};
  CHECK_EQUAL(summarize(MatrixView(repeats, 5, 1), {}, 30, Seeding::forgy, 7).rows.rows, 2);
  const std::vector<double> zeros(X.rows);
  CHECK_EQUAL(summarize(X.view(), zeros, 30, Seeding::forgy, 7).rows.rows, 0);
}
