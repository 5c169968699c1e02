#pragma once

#include <cmath>

#include "covey/search/kernels.hpp"

namespace covey::detail {

/// Float32 copies of float64 centres, about their mean and within the unit ball, for
/// simd::reassign_screened.
class CenterScreen {
 public:
  /// One thread's working memory.
  struct Scratch {
    Buffer<float> rows, scores;
    Buffer<Row> ruled_out;
    std::vector<double> gaps;
  };

  CenterScreen() = default;

  explicit CenterScreen(MatrixView<double> centers) {
    const Index k = centers.rows, d = centers.cols;
    if (k < least_centers || d < least_dims) return;
    origin_.resize(d);
    for (Index c = 0; c < k; ++c)
      for (Index j = 0; j < d; ++j) origin_[j] += centers.row(c)[j] / double(k);
    double longest = 0;
    for (Index c = 0; c < k; ++c)
      longest = std::max(longest, squared_distance(centers.row(c), origin_.data(), d));
    if (longest < 1e-200) return;  // float64's own distances may underflow
    scale_ = 1 / std::sqrt(longest);
    coded_ = Matrix<float>::uninitialized(k, d + 1);
    for (Index c = 0; c < k; ++c) {
      for (Index j = 0; j < d; ++j)
        coded_.row(c)[j] = float((centers.row(c)[j] - origin_[j]) * scale_);
      coded_.row(c)[d] = float(squared_distance(centers.row(c), origin_.data(), d) / longest / 2);
    }
  }

  bool pays_for(Index due_count) const { return due_count >= least_centers && coded_.rows > 0; }

  Screen view(Scratch& scratch) const {
    constexpr Index width = panel_width<float>;
    const Index room = coded_.rows + width;
    scratch.rows.resize(coded_.cols * width), scratch.scores.resize(room * width);
    scratch.ruled_out.resize(room), scratch.gaps.resize(room);
    return {coded_.row(0),       origin_.data(),        scale_,
            scratch.rows.data(), scratch.scores.data(), scratch.ruled_out.data(),
            scratch.gaps.data()};
  }

 private:
  /// Below either, coding the rows and measuring the winners again cost what the screen saves.
  static constexpr Index least_centers = 32, least_dims = 40;

  std::vector<double> origin_;
  double scale_ = 0;
  Matrix<float> coded_;
};

}  // namespace covey::detail
