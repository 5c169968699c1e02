#pragma once

#include "covey/core/random.hpp"
#include "covey/search/nearest.hpp"
#include "covey/som/options.hpp"

/// Training a row at a time: Kohonen's rule, and LVQ.
namespace covey {
namespace detail {

/// Draws rows with replacement, in proportion to their weights.
class RowDraws {
 public:
  RowDraws(Index rows, Weights weights, std::uint64_t seed)
      : rows_(rows), random_(seed), running_(weights.size()) {
    std::partial_sum(weights.begin(), weights.end(), running_.begin());
  }

  Index next() {
    if (running_.empty()) return random_.below(rows_);
    return std::min<Index>(
        rows_ - 1,
        std::ranges::upper_bound(running_, random_.uniform() * running_.back()) - running_.begin());
  }

 private:
  Index rows_;
  Random random_;
  std::vector<double> running_;
};

/// A Decay, step after step. Within a phase each step is the same factor, which spares an exp and a
/// log.
class DecaySteps {
 public:
  DecaySteps(Decay decay, Index steps) : decay_(decay), steps_(steps) {}

  double next() {
    const bool changes_phase =
        std::abs(double(step_) - Decay::ordering_time * double(steps_ - 1)) < 2;
    if (step_ % 256 == 0 || changes_phase) {
      value_ = decay_.at(step_, steps_);
      factor_ = decay_.at(step_ + 1, steps_) / value_;
    }
    ++step_;
    return std::exchange(value_, value_ * factor_);
  }

 private:
  Decay decay_;
  Index steps_, step_ = 0;
  double value_ = 0, factor_ = 1;
};

template <class T>
class OnlineTrainer {
 public:
  OnlineTrainer(MatrixView<T> X, const Matrix<T>& units, const Lattice& lattice,
                const SomOptions& options, const Context& context)
      : X_(X),
        lattice_(lattice),
        options_(options),
        context_(context),
        steps_(options.epochs_for(lattice, X.rows) * X.rows),
        rate_(options.learning_rate, steps_),
        sigma_(options.sigma_for(lattice), steps_),
        origin_(exact_origin(X)),
        draws_(X.rows, options.sample_weight, options.seed),
        row_(X.cols),
        next_row_(X.cols),
        upcoming_(draws_.next()) {
    Matrix<T> shifted = units;
    for (Index i = 0; i < units.rows * units.cols; ++i)
      shifted.values[i] -= T(origin_[i % units.cols]);
    panels_ = Panels<T>(shifted.view(), context);
    const std::vector<T> remote(X.cols, std::numeric_limits<T>::max() / 2);
    for (Index unit = units.rows; unit < round_up(units.rows, Panels<T>::padding); ++unit)
      panels_.set(unit, remote.data());
    const Index padded = units.rows + Panels<T>::padding;
    counting_.resize(padded), down_.resize(padded), pull_.resize(padded);
    std::iota(counting_.begin(), counting_.end(), T(0));
    advance(0, 1);
  }

  void epoch(Matrix<T>& units) {
    for (Index i = 0; i < X_.rows; ++i, ++step_) {
      advance(rate_.next(), sigma_.next());
      if (step_ % (lattice_.units() * X_.cols < 100'000 ? 256 : 1) == 0)
        context_.report(step_, steps_);
    }
    for (Index u = 0; u < units.rows; ++u)
      for (Index j = 0; j < units.cols; ++j) units.row(u)[j] = T(panels_.at(u, j) + origin_[j]);
  }

 private:
  /// Applies the current row and finds the next one's unit. Small steps would vanish in a large
  /// offset.
  void advance(double rate, double sigma) {
    for (Index j = 0; j < X_.cols; ++j) next_row_[j] = X_.row(upcoming_)[j] - T(origin_[j]);
    upcoming_ = draws_.next();
    for (Index j = 0; j < X_.cols; j += panel_width<T>) prefetch(X_.row(upcoming_) + j);
    prefetch(X_.row(upcoming_) + X_.cols - 1);
    winner_ = kernels<T>().online_step(
        {panels_.data(), lattice_.units(), X_.cols, lattice_.rows, lattice_.cols,
         T(lattice_.shift(1)), T(lattice_.row_spacing()), T(lattice_.width()), T(lattice_.height()),
         counting_.data(), down_.data(), pull_.data(),

         winner_, T(rate), T(sigma), options_.kernel == Neighbourhood::bubble, step_ % 2 == 0,

         row_.data(), next_row_.data()});
    row_.swap(next_row_);
  }

  const MatrixView<T> X_;
  const Lattice lattice_;
  const SomOptions& options_;
  const Context& context_;
  const Index steps_;
  DecaySteps rate_, sigma_;
  const std::vector<double> origin_;
  RowDraws draws_;
  Panels<T> panels_;
  Buffer<T> counting_, down_, pull_, row_, next_row_;
  Index upcoming_, winner_ = 0, step_ = 0;
};

}  // namespace detail

struct LvqOptions {
  Index epochs = 10;
  double learning_rate = 0.03;  // falls linearly to 0
  std::uint64_t seed = 0;
};

/// Kohonen's LVQ1: a row's nearest unit moves toward it if their classes agree, and away if not.
template <Real T>
Matrix<T> lvq(MatrixView<T> X, std::span<const Index> classes, MatrixView<T> units,
              std::span<const Index> unit_classes, const LvqOptions& options = {},
              const Context& context = Context{}) {
  check_points(X, "X", context);
  check_centers(units, X, "the map", context);
  require(std::ssize(classes) == X.rows && std::ssize(unit_classes) == units.rows,
          "there must be one class per row and one per unit");
  require(options.learning_rate > 0 && options.learning_rate <= 1,
          "learning_rate must be above 0 and at most 1, not ", options.learning_rate);
  Matrix<double> tuned(units);
  Panels<double> panels(tuned.view(), context);
  std::vector<double> row(X.cols), squares(units.rows), no_penalty(units.rows);
  Random random(options.seed);
  for (Index step = 0, steps = options.epochs * X.rows; step < steps; ++step) {
    const Index i = random.below(X.rows);
    std::copy_n(X.row(i), X.cols, row.begin());
    squared_distances(row.data(), panels, units.rows, X.cols, squares.data());
    const Index unit = kernels<double>().least(squares.data(), no_penalty.data(), units.rows).index;
    const double rate = options.learning_rate * (1 - double(step) / double(steps)) *
                        (unit_classes[unit] == classes[i] ? 1 : -1);
    for (Index j = 0; j < X.cols; ++j) tuned.row(unit)[j] += rate * (row[j] - tuned.row(unit)[j]);
    panels.set(unit, tuned.row(unit));
    if (step % 64 == 0) context.report(step, steps);
  }
  return Matrix<T>(tuned.view());
}

}  // namespace covey
