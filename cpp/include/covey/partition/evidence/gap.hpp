#pragma once

#include <cmath>

#include "covey/core/rows.hpp"
#include "covey/partition/evidence/valley.hpp"

/// The evidence in an empty gap. A handful of rows cannot show a density, so their valley is faint
/// however far they lie. But the chance that rows of one cloud huddle on either side of a gap falls
/// as a power of its width.
namespace covey::detail {

struct Group {
  std::vector<Row> rows;
  std::vector<double> mean;
};

/// A group's rows as seen along a line, measured from their mean.
struct Shadow {
  double least = 0, most = 0;
  double variance = 0;
  double variance_off_the_line = 0;
};

/// `direction` has length 1, and the group at least two rows.
template <class T>
Shadow shadow_of(MatrixView<T> X, const Group& group, std::span<const double> direction) {
  const double freedom = double(group.rows.size() - 1);
  Shadow shadow;
  for (const Row row : group.rows) {
    double position = 0, square = 0;
    for (Index j = 0; j < X.cols; ++j) {
      const double residual = X.row(row)[j] - group.mean[j];
      position += residual * direction[j];
      square += residual * residual;
    }
    shadow.least = std::min(shadow.least, position);
    shadow.most = std::max(shadow.most, position);
    shadow.variance += position * position / freedom;
    shadow.variance_off_the_line += (square - position * position) / freedom;
  }
  return shadow;
}

/// The evidence for the gap between two groups, on the line that joins their means. `witnesses`
/// are other groups, no smaller than the smaller of the two: if they are as narrow, chance must
/// have huddled their rows too.
template <class T>
double gap_evidence(MatrixView<T> X, const Group& low, const Group& high,
                    std::span<const Group* const> witnesses = {}) {
  // From this many rows on, a group shows its valley.
  constexpr Index handful = 20;
  // In deviations. With this width, under one small cloud in a hundred shows a clear gap.
  constexpr double width_by_chance = 2.7;
  // Copies of a row have no deviation, and the evidence must stay finite.
  constexpr double widest = 1e6;
  const Index fewest = std::min(std::ssize(low.rows), std::ssize(high.rows));
  if (fewest < 2 || fewest >= handful) return Valley::no_valley;

  const double distance = std::sqrt(squared_distance(low.mean.data(), high.mean.data(), X.cols));
  std::vector<double> direction(X.cols);
  for (Index j = 0; j < X.cols; ++j) direction[j] = (high.mean[j] - low.mean[j]) / distance;
  const Shadow below = shadow_of(X, low, direction), above = shadow_of(X, high, direction);
  // Each row pulls its own mean, which in many columns opens a gap in pure noise.
  const double pulls = below.variance_off_the_line / double(low.rows.size()) / distance +
                       above.variance_off_the_line / double(high.rows.size()) / distance;
  const double gap = distance + above.least - below.most - pulls;
  // The groups count alike, or a large one would lend its narrowness to the scattered end of a
  // tail.
  double variances = below.variance + above.variance;
  if (!(gap > width_by_chance * std::sqrt(variances / 2))) return Valley::no_valley;

  for (const Group* witness : witnesses) variances += shadow_of(X, *witness, direction).variance;
  const double groups = double(2 + witnesses.size());
  const double width = std::min(gap / std::sqrt(variances / groups), widest);
  return groups * double(fewest - 1) * std::log(width / width_by_chance);
}

}  // namespace covey::detail
