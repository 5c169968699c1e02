#pragma once

#include "covey/core/random.hpp"
#include "covey/kernels/kernels.hpp"
#include "covey/kernels/panels.hpp"
#include "covey/som/options.hpp"

/// Training a row at a time, by Kohonen's rule.
namespace covey::detail {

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
    counting_.resize(padded);
    down_.resize(padded);
    pull_.resize(padded);
    std::iota(counting_.begin(), counting_.end(), T(0));
    advance(0, 1);
  }

  void epoch(Matrix<T>& units) {
    for (Index i = 0; i < X_.rows; ++i) {
      advance(rate_.next(), sigma_.next());
      if (step_ % (lattice_.units() * X_.cols < 100'000 ? 256 : 1) == 0)
        context_.report(step_, steps_);
      ++step_;
    }
    for (Index u = 0; u < units.rows; ++u)
      for (Index j = 0; j < units.cols; ++j) units.row(u)[j] = T(panels_.at(u, j) + origin_[j]);
  }

 private:
  /// Applies the current row and finds the next one's unit. Rows and units are taken from the
  /// origin, as small steps would vanish in a large offset.
  void advance(double rate, double sigma) {
    for (Index j = 0; j < X_.cols; ++j) next_row_[j] = X_.row(upcoming_)[j] - T(origin_[j]);
    upcoming_ = draws_.next();
    for (Index j = 0; j < X_.cols; j += panel_width<T>) prefetch(X_.row(upcoming_) + j);
    prefetch(X_.row(upcoming_) + X_.cols - 1);
    winner_ =
        kernels<MapKernels<T>>().online_step({.panels = panels_.data(),
                                              .units = lattice_.units(),
                                              .dims = X_.cols,
                                              .rows = lattice_.rows,
                                              .cols = lattice_.cols,
                                              .shift = T(lattice_.shift(1)),
                                              .spacing = T(lattice_.row_spacing()),
                                              .width = T(lattice_.width()),
                                              .height = T(lattice_.height()),
                                              .counting = counting_.data(),
                                              .down = down_.data(),
                                              .pull = pull_.data(),
                                              .winner = winner_,
                                              .rate = T(rate),
                                              .sigma = T(sigma),
                                              .bubble = options_.kernel == Neighbourhood::bubble,
                                              .backwards = step_ % 2 == 0,
                                              .row = row_.data(),
                                              .next_row = next_row_.data()});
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

}  // namespace covey::detail
