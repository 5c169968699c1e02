#pragma once

#include <cmath>

#include "covey/core/matrix.hpp"

namespace covey::detail {

/// Hamerly's bounds for centres that move all the time: each row's distance to its own centre and
/// to the nearest other, both as of the start of the sweep.
class SweepBounds {
 public:
  SweepBounds(Index rows, const Matrix<double>& means)
      : anchors_(means), strayed_(means.rows), own_(rows, infinity<double>), others_(rows) {}

  COVEY_NOINLINE void begin_sweep(const Matrix<double>& means, const Labels& labels) {
    for (std::size_t i = 0; i < own_.size(); ++i) {
      own_[i] += strayed_[labels[i]];
      others_[i] -= farthest_;
    }
    anchors_ = means;
    std::ranges::fill(strayed_, 0.0);
    farthest_ = 0;
  }

  void center_moved(Index c, const double* mean) {
    strayed_[c] = std::sqrt(squared_distance(mean, anchors_.row(c), anchors_.cols));
    farthest_ = std::max(farthest_, strayed_[c]);
  }

  void measured(Index i, Index cell, double own_square, double other_square) {
    own_[i] = std::sqrt(own_square) + strayed_[cell];
    others_[i] = std::sqrt(other_square) - farthest_;
  }

  void forget(Index i) { own_[i] = infinity<double>; }

  /// Whether the row's square to every other centre is over `factor` times that to its own.
  bool is_safe(Index i, Index cell, double factor) const {
    const double own = own_[i] + strayed_[cell], others = others_[i] - farthest_;
    // The margin is far above what rounding adds to the bounds in one sweep.
    return others > 0 && others * others > own * own * factor * (1 + 1e-9);
  }

 private:
  Matrix<double> anchors_;
  std::vector<double> strayed_, own_, others_;
  double farthest_ = 0;
};

}  // namespace covey::detail
