#pragma once

#include <covey/partition/source.hpp>

namespace check {

/// The cells of these labels, by the definition.
template <class T>
covey::Cells plain_cells(covey::MatrixView<T> X, covey::MatrixView<T> centers,
                         const covey::Labels& labels) {
  using namespace covey;
  Cells cells{.means = Matrix<double>(centers.rows, X.cols),
              .weights = std::vector<double>(centers.rows)};
  for (const Index label : labels) ++cells.weights[label];
  for (Index i = 0; i < X.rows; ++i) {
    const Index c = labels[i];
    cells.error += detail::squared_distance(X.row(i), centers.row(c), X.cols);
    for (Index j = 0; j < X.cols; ++j) cells.means.row(c)[j] += X.row(i)[j] / cells.weights[c];
  }
  return cells;
}

}  // namespace check
