#pragma once

#include <optional>

#include "covey/core/matrix.hpp"
#include "covey/partition/options.hpp"

namespace covey {

/// What the rows nearest to each centre add up to.
struct Cells {
  Matrix<double> means;  // zero for an empty cell
  std::vector<double> weights;
  double error = 0;  // the weighted sum of squared distances to the centres

  double total_weight() const { return std::accumulate(weights.begin(), weights.end(), 0.0); }
};

/// A closer look at each cell.
template <class T>
struct Survey {
  std::vector<double> errors;
  Matrix<T> farthest;         // the row that is farthest from the centre
  std::vector<double> reach;  // its squared distance
};

/// A few weighted rows that stand for many.
template <class T>
struct Summary {
  Matrix<T> rows;
  std::vector<double> weights;
};

/// All that k-means, LBG and the batch map need to know of the data. The rows may be in memory, in
/// a file, or on other machines.
template <class T>
class Source {
 public:
  virtual ~Source() = default;
  virtual Index rows() const = 0;
  virtual Index dims() const = 0;
  /// Gives every row to its nearest centre. The same labels must give the same means.
  virtual Cells assign(MatrixView<T> centers) = 0;
  /// Of the last assignment.
  virtual Survey<T> survey() = 0;
  /// At least `count` rows to choose a start from, if the data has that many; see `summarize`. A
  /// source that gives none is summarized by splitting cells, which takes a few dozen passes.
  virtual std::optional<Summary<T>> summary(Index /*count*/, Seeding, std::uint64_t /*seed*/) {
    return std::nullopt;
  }
};

/// Centres, and the cells that they make.
template <class T>
struct Fit {
  Matrix<T> centers;
  Cells cells = {};
  Index n_iter = 0;
  bool converged = false;
};

}  // namespace covey
