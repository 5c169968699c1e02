#pragma once

#include <cmath>
#include <mutex>

#include "covey/partition/assign/packets.hpp"
#include "covey/partition/source.hpp"

namespace covey::detail {

/// A float32 copy of float64 rows, centred and scaled. The search for good centres runs nearly
/// twice as fast on it, and what it finds is only a start for the rows themselves.
class Sketch {
 public:
  /// Below this many values, the second start costs more than the copy saves.
  static constexpr Index fewest_values = 4000;

  static bool pays(MatrixView<double> X) {
    const Index values = X.rows * X.cols;
    return values >= fewest_values && double(values) * sizeof(float) <= default_cache_bytes / 2;
  }

  COVEY_NOINLINE Sketch(MatrixView<double> X, const Context& context)
      : origin_(X.row(0), X.row(1)), rows_(Matrix<float>::uninitialized(X.rows, X.cols)) {
    double extent = 0;
    std::mutex mutex;
    context.parallel_for(X.rows, double(X.cols), [&](Index begin, Index end) {
      double own = 0;
      for (Index i = begin; i < end; ++i)
        own = std::max(own, squared_distance(X.row(i), origin_.data(), X.cols));
      const std::lock_guard lock(mutex);
      extent = std::max(extent, own);
    });
    radius_ = std::sqrt(std::max(extent, std::numeric_limits<double>::min()));
    context.parallel_for(X.rows, double(X.cols), [&, shrink = 1 / radius_](Index begin, Index end) {
      for (Index i = begin; i < end; ++i)
        for (Index j = 0; j < X.cols; ++j)
          rows_.row(i)[j] = float((X.row(i)[j] - origin_[j]) * shrink);
    });
  }

  /// They lie within the unit ball.
  MatrixView<float> view() const { return rows_.view(); }

  /// Whether these cells are far wider than float32's rounding, whose square is 1e-14.
  static bool resolves(const Cells& cells) { return cells.error > 1e-9 * cells.total_weight(); }

  Matrix<double> restore(Matrix<double> centers) const {
    for (Index c = 0; c < centers.rows; ++c)
      for (Index j = 0; j < centers.cols; ++j)
        centers.row(c)[j] = origin_[j] + centers.row(c)[j] * radius_;
    return centers;
  }

 private:
  std::vector<double> origin_;
  Matrix<float> rows_;
  double radius_;
};

}  // namespace covey::detail
