#pragma once

#include <cmath>

#include "covey/core/matrix.hpp"

namespace covey::detail {

/// The steps to which the columns were rounded. Ratings of 1 to 5 are one spread, not five sharp
/// clusters, and so are ratings of 10 to 50.
class Rounding {
 public:
  template <class T>
  explicit Rounding(MatrixView<T> X) : steps_(X.cols) {
    std::vector<std::pair<Index, double>> two_valued;
    for (Index j = 0; j < X.cols; ++j) {
      const std::vector<double> gaps = gaps_between_values(X, j);
      if (gaps.empty()) continue;
      ++varying_;
      grid_points_ *= double(gaps.size() + 1);
      if (gaps.size() == 1)
        two_valued.emplace_back(j, gaps[0]);
      else if (gaps[1] <= gaps[0] * same_step)
        steps_[j] = gaps[0];
    }
    if (std::ssize(two_valued) >= fewest_yes_or_no_columns)
      for (const auto& [column, gap] : two_valued) steps_[column] = gap;
  }

  /// 0 for a column that is not rounded.
  double step(Index column) const { return steps_[column]; }
  Index rounded_columns() const { return std::ssize(steps_) - std::ranges::count(steps_, 0.0); }

  /// The variance that rounding hides in each row.
  double variance() const {
    return std::transform_reduce(steps_.begin(), steps_.end(), steps_.begin(), 0.0) / 12;
  }

  /// Whether this many distinct rows fill so much of a grid that rows must repeat by chance.
  bool is_crowded(Index distinct) const {
    return rounded_columns() == varying_ && grid_points_ <= 10 * double(distinct);
  }

 private:
  /// Leaves room for steps that were rounded to float32 under an offset.
  static constexpr double same_step = 1.01;
  /// One or two columns of two values mark groups. More are answers that vary at random.
  static constexpr Index fewest_yes_or_no_columns = 3;
  static constexpr Index rows_looked_at = 1000;

  /// The gaps between neighbouring distinct values, with the two least in front.
  template <class T>
  static std::vector<double> gaps_between_values(MatrixView<T> X, Index column) {
    std::vector<double> values;
    const Index count = std::min(X.rows, rows_looked_at);
    for (Index i = 0; i < count; ++i) values.push_back(X.row(i * X.rows / count)[column]);
    std::ranges::sort(values);
    // 0.3 and 0.1 + 0.2 are one value.
    const double magnitude = std::max(-values.front(), values.back());
    const double noise = std::min(4 * std::numeric_limits<T>::epsilon() * magnitude,
                                  1e-6 * (values.back() - values.front()));
    std::vector<double> gaps;
    for (Index i = 1; i < count; ++i)
      if (values[i] - values[i - 1] > noise) gaps.push_back(values[i] - values[i - 1]);
    if (gaps.size() > 1) std::partial_sort(gaps.begin(), gaps.begin() + 2, gaps.end());
    return gaps;
  }

  std::vector<double> steps_;
  Index varying_ = 0;
  double grid_points_ = 1;
};

}  // namespace covey::detail
