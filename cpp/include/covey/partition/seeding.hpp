#pragma once

#include "covey/core/random.hpp"
#include "covey/partition/assign/cell_sums.hpp"
#include "covey/partition/assign/packets.hpp"
#include "covey/partition/lloyd.hpp"

/// Starting centres. With too few distinct rows some coincide, which Lloyd's iteration finds out.
namespace covey::detail {

/// Greedy k-means++ (Arthur and Vassilvitskii, 2007). One pass over the rows scores all of a step's
/// candidates and takes in the previous step's winner.
template <class T>
class PlusPlus {
 public:
  COVEY_NOINLINE PlusPlus(MatrixView<T> X, Weights weights, const Context& context)
      : X_(X),
        weights_(weights),
        context_(context),
        blocks_(ceil_div(X.rows, block_rows)),
        distances_(round_up(X.rows, width), infinity<T>),
        scores_(blocks_, max_candidates + 1) {
    std::fill(distances_.begin() + X.rows, distances_.end(), T(0));
    if (double(X.rows) * double(X.cols) * sizeof(T) <= default_cache_bytes)
      packed_ = Panels<T>(X, context);
    if (weights.empty()) return;
    const double heaviest = *std::ranges::max_element(weights);
    scaled_weights_.assign(distances_.size(), 0);
    for (Index i = 0; i < X.rows; ++i) scaled_weights_[i] = T(weights[i] / heaviest);
  }

  Matrix<T> choose(Index k, Random& random) {
    const Index tries = std::min(max_candidates, 2 + Index(std::log(double(k))));
    Matrix<T> chosen(0, X_.cols), trial(1, X_.cols);
    std::copy_n(X_.row(weights_.empty() ? random.below(X_.rows) : random.pick(weights_)), X_.cols,
                trial.row(0));
    std::vector<double> block_errors(blocks_);
    while (chosen.rows < k) {
      context_.parallel_for(blocks_, double(block_rows * (X_.cols + 2)) / 10,
                            [&](Index begin, Index end) {
                              for (Index block = begin; block < end; ++block)
                                score(block, trial.view(), scores_.row(block));
                            });
      double totals[max_candidates + 1] = {};
      for (Index block = 0; block < blocks_; ++block)
        for (Index c = 0; c < trial.rows; ++c) totals[c] += scores_.row(block)[c];
      const Index winner =
          trial.rows == 1 ? 0 : std::min_element(totals + 1, totals + trial.rows) - totals;
      for (Index block = 0; block < blocks_; ++block)
        block_errors[block] = scores_.row(block)[winner];
      chosen.append(trial.row(winner));
      trial = Matrix<T>(MatrixView(chosen.row(chosen.rows - 1), 1, X_.cols));
      for (Index t = 0; t < tries && chosen.rows < k; ++t)
        if (const Index block = random.pick(block_errors); block >= 0)
          trial.append(X_.row(draw(block, trial.row(0), random)));
    }
    return chosen;
  }

 private:
  static constexpr Index width = packet_width<T>;
  static constexpr Index block_rows = 512;

  COVEY_NOINLINE void score(Index block, MatrixView<T> centers, double* errors) {
    const Index first = block * block_rows;
    const Index packets = ceil_div(std::min(block_rows, X_.rows - first), width);
    Buffer<T> scratch(packed_.empty() ? packets * width * X_.cols : 0);
    if (packed_.empty())
      pack_panels([&](Index i) { return X_.row(i); }, first, X_.rows, X_.cols, 2 * packets,
                  scratch.data());
    kernels<AssignKernels<T>>().try_centers(
        packed_.empty() ? scratch.data() : packed_.data() + first * X_.cols, packets, centers.data,
        centers.rows, X_.cols, weights_.empty() ? nullptr : &scaled_weights_[first],
        &distances_[first], errors);
  }

  /// A row of the block in proportion to its error, once the latest centre has been taken in.
  Index draw(Index block, const T* latest, Random& random) {
    double left;
    score(block, {latest, 1, X_.cols}, &left);
    left *= random.uniform();
    Index drawn = block * block_rows;
    for (Index i = drawn; i < std::min(X_.rows, (block + 1) * block_rows) && left >= 0; ++i)
      if (const T mass = distances_[i] * (weights_.empty() ? 1 : scaled_weights_[i]); mass > 0)
        drawn = i, left -= mass;
    return drawn;
  }

  const MatrixView<T> X_;
  const Weights weights_;
  const Context& context_;
  const Index blocks_;
  Panels<T> packed_;
  Buffer<T> distances_, scaled_weights_;
  Matrix<double> scores_;
};

/// k different rows, if there are that many, drawn in proportion to their weights.
template <class T>
COVEY_NOINLINE Matrix<T> random_rows(MatrixView<T> X, Weights weights, Index k, Random& random) {
  std::vector<Row> rows;
  if (weights.empty() && k <= X.rows / 2) {
    for (std::vector<bool> taken(X.rows); std::ssize(rows) < k;) {
      const Row row = Row(random.below(X.rows));
      if (!taken[row]) rows.push_back(row);
      taken[row] = true;
    }
  } else {
    std::vector<double> keys(X.rows);   // Efraimidis and Spirakis: the largest keys are a fair draw
    for (Index i = 0; i < X.rows; ++i)  // the logarithm must be neither 0 nor infinite
      keys[i] = weight_of(weights, i) / -std::log(random.uniform() * 0.999999 + 1e-300);
    rows = greatest(keys, k);
    for (Index i = 0; std::ssize(rows) < k; ++i) rows.push_back(rows[i]);
  }
  return take_rows(X, std::span<const Row>(rows));
}

/// The means of k random groups.
template <class T>
COVEY_NOINLINE Matrix<T> random_partition(MatrixView<T> X, Weights weights, Index k,
                                          Random& random) {
  const std::vector<double> origin = exact_origin(X);
  CellSums<T> sums(k, origin);
  for (Index i = 0; i < X.rows; ++i) sums.enter(random.below(k), X.row(i), weight_of(weights, i));
  const Cells cells = sums.cells(k);
  Matrix<T> centers(cells.means.view());
  for (Index c = 0; c < k; ++c)
    if (cells.weights[c] == 0) std::copy_n(X.row(random.below(X.rows)), X.cols, centers.row(c));
  return centers;
}

template <class T>
COVEY_NOINLINE Matrix<T> seed(MatrixView<T> X, Weights weights, Index k, Seeding method,
                              Random& random, const Context& context) {
  if (method == Seeding::forgy) return random_rows(X, weights, k, random);
  if (method == Seeding::random_partition) return random_partition(X, weights, k, random);
  return PlusPlus<T>(X, weights, context).choose(k, random);
}

}  // namespace covey::detail
