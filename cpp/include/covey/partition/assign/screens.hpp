#pragma once

#include <cmath>

#include "covey/kernels/kernels.hpp"

/// A screen rules candidates out cheaply, so that only the close calls are measured. It never
/// changes a label or a distance. It has a Scratch for each thread, follow(centers) to start a
/// pass, and reassign(), which does what AssignKernels::reassign does.
namespace covey::detail {

template <class T>
struct NoScreen {
  struct Scratch {};

  void follow(MatrixView<T>) {}

  Index reassign(const Assignment<T>& job, const PacketBounds<T>& bounds, Index candidates,
                 Scratch&) const {
    return kernels<AssignKernels<T>>().reassign(job, bounds, candidates);
  }
};

/// Float32 copies of float64 centres, about their mean and within the unit ball.
class Float32Screen {
 public:
  struct Scratch {
    Buffer<float> rows, scores;
    Buffer<Row> ruled_out;
    Buffer<double> gaps;
  };

  COVEY_NOINLINE void follow(MatrixView<double> centers) {
    const Index k = centers.rows, d = centers.cols;
    coded_.rows = 0;
    if (k < least_centers || d < least_dims) return;
    origin_.assign(d, 0);
    for (Index c = 0; c < k; ++c)
      for (Index j = 0; j < d; ++j) origin_[j] += centers.row(c)[j] / double(k);
    std::vector<double> squares(k);
    for (Index c = 0; c < k; ++c) squares[c] = squared_distance(centers.row(c), origin_.data(), d);
    const double longest = std::ranges::max(squares);
    if (longest < 1e-200) return;  // float64's own distances may underflow
    scale_ = 1 / std::sqrt(longest);
    coded_ = Matrix<float>::uninitialized(k, d + 1);
    for (Index c = 0; c < k; ++c) {
      for (Index j = 0; j < d; ++j)
        coded_.row(c)[j] = float((centers.row(c)[j] - origin_[j]) * scale_);
      coded_.row(c)[d] = float(squares[c] / longest / 2);
    }
  }

  Index reassign(const Assignment<double>& job, const PacketBounds<double>& bounds,
                 Index candidates, Scratch& scratch) const {
    if (candidates < least_centers || coded_.rows == 0)
      return kernels<AssignKernels<double>>().reassign(job, bounds, candidates);
    if (scratch.rows.empty()) scratch = room();
    return kernels<ScreenKernels>().reassign(job, bounds, candidates,
                                             {.centers = coded_.row(0),
                                              .origin = origin_.data(),
                                              .scale = scale_,
                                              .rows = scratch.rows.data(),
                                              .scores = scratch.scores.data(),
                                              .ruled_out = scratch.ruled_out.data(),
                                              .gaps = scratch.gaps.data()});
  }

 private:
  /// Below either, coding the rows and measuring the winners again cost what the screen saves.
  static constexpr Index least_centers = 32, least_dims = 40;

  COVEY_NOINLINE Scratch room() const {
    constexpr Index width = panel_width<float>;
    const Index padded = coded_.rows + width;
    return {.rows = Buffer<float>(coded_.cols * width),
            .scores = Buffer<float>(padded * width),
            .ruled_out = Buffer<Row>(padded),
            .gaps = Buffer<double>(padded, 0.0)};
  }

  std::vector<double> origin_;
  double scale_ = 0;
  Matrix<float> coded_;
};

template <class T>
using DefaultScreen = std::conditional_t<std::same_as<T, double>, Float32Screen, NoScreen<T>>;

}  // namespace covey::detail
