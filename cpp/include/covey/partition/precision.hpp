#pragma once

#include <cmath>

#include "covey/core/matrix.hpp"

namespace covey {

/// Whether X is float32 that lies so far from the origin, for its width, that float32 centres would
/// be too coarse to place its borders. k-means, ISODATA, choose_k, LBG and maps then fit a float64
/// copy. Labels and errors are those of that fit, and only the centres are rounded.
///
/// The answer depends on the columns' least and greatest values alone.
template <Real T>
bool needs_float64(MatrixView<T> X) {
  constexpr double widths = 64;  // an offset of this many costs six of float32's 24 bits
  if (std::same_as<T, double> || X.rows == 0 || X.cols == 0) return false;
  std::vector<T> low(X.row(0), X.row(1)), high = low;
  double width = 0, magnitude = 0;
  for (Index i = 0; i < X.rows; ++i) {
    for (Index j = 0; j < X.cols; ++j) {
      low[j] = std::min(low[j], X.row(i)[j]);
      high[j] = std::max(high[j], X.row(i)[j]);
      width = std::max(width, double(high[j]) - low[j]);
      magnitude = std::max<double>(magnitude, std::abs(X.row(i)[j]));
    }
    // Later rows can add no more to the magnitude than one width.
    if (magnitude < (widths - 1) * width) return false;
  }
  return width > 0 && magnitude > widths * width;
}

namespace detail {

template <class T>
Matrix<double> widened(MatrixView<T> X) {
  require_memory(double(X.rows) * double(X.cols) * sizeof(double), "the float64 copy of X");
  return Matrix<double>(X);
}

}  // namespace detail
}  // namespace covey
