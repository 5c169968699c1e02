#pragma once

#include <cmath>

#include "covey/kernels/kernels.hpp"
#include "covey/partition/source.hpp"

namespace covey::detail {

/// Float64 sums of the rows in each cell, which rows can enter and leave.
template <class T>
class CellSums {
 public:
  COVEY_NOINLINE CellSums(Index k, const std::vector<double>& origin)
      : origin_(&origin), sums_(k, std::ssize(origin)), tallies_(k) {}

  Index size() const { return sums_.rows; }

  double cost_of_copy() const { return double(size() * (sums_.cols + 4)) / 2; }

  void clear() {
    std::ranges::fill(sums_.values, 0.0);
    std::ranges::fill(tallies_, Tally{});
  }

  /// Makes room for the cells of these centres, and notes where they are.
  COVEY_NOINLINE void follow(MatrixView<T> centers) {
    center_sizes_.resize(centers.rows);
    for (Index c = 0; c < centers.rows; ++c)
      center_sizes_[c] = squared_distance(centers.row(c), origin_->data(), centers.cols);
    if (centers.rows <= size()) return;
    sums_.values.resize(centers.rows * sums_.cols, 0.0);
    sums_.rows = centers.rows;
    tallies_.resize(centers.rows);
  }

  /// At least the squared distance from the origin of a row at that square from centre c.
  double size_of_row(Index c, double square) const { return 2 * (center_sizes_[c] + square); }

  void enter(Index cell, const T* row, double weight) {
    add(cell, row, weight);
    tallies_[cell].rows += weight > 0;
  }

  void leave(Index cell, const T* row, double weight, double size_of_row) {
    add(cell, row, -weight);
    Tally& tally = tallies_[cell];
    tally.rows -= weight > 0;
    tally.heaviest_gone = std::max(tally.heaviest_gone, weight);
    tally.farthest_gone = std::max(tally.farthest_gone, weight * weight * size_of_row);
  }

  COVEY_NOINLINE void absorb(const CellSums& other) {
    std::ranges::transform(sums_.values, other.sums_.values, sums_.values.begin(), std::plus{});
    for (Index c = 0; c < size(); ++c) {
      Tally& tally = tallies_[c];
      const Tally& added = other.tallies_[c];
      tally.weight += added.weight;
      tally.rows += added.rows;
      tally.heaviest_gone = std::max(tally.heaviest_gone, added.heaviest_gone);
      tally.farthest_gone = std::max(tally.farthest_gone, added.farthest_gone);
    }
  }

  /// Whether a row that dwarfs what is left has passed through some cell, and so cost its sum
  /// digits. Also wipes the rounding left in empty cells.
  bool worn_out() {
    constexpr double dwarfs = 1e4;  // costs four of float64's sixteen digits
    for (Index c = 0; c < size(); ++c) {
      Tally& tally = tallies_[c];
      double* sum = sums_.row(c);
      if (tally.heaviest_gone == 0) continue;
      if (tally.rows == 0) {
        tally = {};
        std::fill_n(sum, sums_.cols, 0.0);
      } else if (tally.heaviest_gone > dwarfs * tally.weight ||
                 tally.farthest_gone >
                     dwarfs * dwarfs * std::transform_reduce(sum, sum + sums_.cols, sum, 0.0)) {
        return true;
      }
    }
    return false;
  }

  COVEY_NOINLINE Cells cells(Index k) const {
    Cells cells{.means = Matrix<double>(k, sums_.cols), .weights = std::vector<double>(k)};
    for (Index c = 0; c < k; ++c) {
      COVEY_ASSERT(tallies_[c].rows >= 0);
      if (tallies_[c].rows == 0) continue;
      const double weight = tallies_[c].weight;
      cells.weights[c] = weight;
      for (Index j = 0; j < sums_.cols; ++j)
        cells.means.row(c)[j] = (*origin_)[j] + sums_.row(c)[j] / weight;
    }
    return cells;
  }

 private:
  struct Tally {
    double weight = 0;
    Index rows = 0;
    double heaviest_gone = 0, farthest_gone = 0;
  };

  void add(Index cell, const T* row, double weight) {
    double* sum = sums_.row(cell);
    const double* origin = origin_->data();
    tallies_[cell].weight += weight;
    if (sums_.cols >= 8)
      return kernels<ScanKernels<T>>().add_scaled(row, origin, weight, sums_.cols, sum);
    for (Index j = 0; j < sums_.cols; ++j) sum[j] += weight * (row[j] - origin[j]);
  }

  const std::vector<double>* origin_;
  Matrix<double> sums_;
  std::vector<Tally> tallies_;
  std::vector<double> center_sizes_;
};

}  // namespace covey::detail
