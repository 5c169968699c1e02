#pragma once

#include "covey/core/context.hpp"
#include "covey/core/rows.hpp"
#include "covey/kernels/kernels.hpp"
#include "covey/partition/source.hpp"
#include "covey/som/options.hpp"
#include "covey/som/remote_cells.hpp"

/// The batch map's update: each unit becomes the mean of the cells, weighted by the neighbourhood.
namespace covey::detail {

/// Sums rows of `masses` over each unit's Gaussian, which separates: first along the lattice's
/// rows, once for each shift that a target row can have, then across them.
inline Matrix<double> blur(const Matrix<double>& masses, const Lattice& lattice, double sigma,
                           const Context& context) {
  const Index rows = lattice.rows, cols = lattice.cols, d = masses.cols,
              shifts = lattice.hexagonal ? 2 : 1;
  const auto bell = [&](double distance) {
    const double exponent = distance * distance / (2 * sigma * sigma);
    return exponent < 200 ? std::exp(-exponent) : 0;  // products of two must stay normal numbers
  };
  std::vector<double> by_half_step(2 * cols), by_row(rows);
  for (Index h = 0; h < 2 * cols; ++h) by_half_step[h] = bell(lattice.across(double(h) / 2));
  for (Index r = 0; r < rows; ++r)
    by_row[r] = bell(lattice.down(double(r) * lattice.row_spacing()));
  const std::vector<double> zeros(cols * d);
  const auto add = [&](const double* from, double factor, Index count, double* to) {
    if (factor > 0)
      kernels<ScanKernels<double>>().add_scaled(from, zeros.data(), factor, count, to);
  };

  Matrix<double> along(shifts * rows * cols, d), blurred(rows * cols, d);
  context.parallel_for(along.rows, double(cols * (d + 16)) / 8, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Index shift = i / masses.rows, row = i % masses.rows / cols,
                  target = 2 * (i % cols) + shift;
      for (Index c = 0; c < cols; ++c)
        add(masses.row(row * cols + c), by_half_step[std::abs(target - 2 * c - row % shifts)], d,
            along.row(i));
    }
  });
  context.parallel_for(rows, double(rows * cols * d) / 8, [&](Index begin, Index end) {
    for (Index target = begin; target < end; ++target)
      for (Index row = 0; row < rows; ++row)
        add(along.row(target % shifts * masses.rows + row * cols), by_row[std::abs(target - row)],
            cols * d, blurred.row(target * cols));
  });
  return blurred;
}

inline Matrix<double> sum_bubbles(const Matrix<double>& masses, const Lattice& lattice,
                                  double radius, const Context& context) {
  Matrix<double> sums(masses.rows, masses.cols);
  context.parallel_for(masses.rows, 9 * (radius + 1) * (radius + 1) * double(masses.cols),
                       [&](Index begin, Index end) {
                         for (Index unit = begin; unit < end; ++unit)
                           lattice.for_each_within(unit, radius, [&](Index other) {
                             std::transform(masses.row(other), masses.row(other + 1),
                                            sums.row(unit), sums.row(unit), std::plus{});
                           });
                       });
  return sums;
}

/// A unit with no row in its neighbourhood stays where it is. That of a remote cell goes to its
/// own rows alone.
template <class T>
void batch_epoch(Source<T>& source, Matrix<T>& units, const Lattice& lattice, Neighbourhood kernel,
                 double sigma, const Context& context) {
  Cells cells = source.assign(units.view());
  const std::vector<Row> remote = remote_cells(source, cells);
  const Matrix<double> remote_means = take_rows(cells.means.view(), remote);
  mute(remote, source, cells);
  const Index d = units.cols;
  // A shift must be exact for every cell, or one wild row would cost all the others their digits.
  std::vector<Row> filled = all_rows(units.rows);
  std::erase_if(filled, [&](Row u) { return cells.weights[u] == 0; });
  const std::vector<double> origin = exact_origin(take_rows(cells.means.view(), filled).view());
  Matrix<double> masses(units.rows, d + 1);  // each cell's sum, then its weight
  for (Index u = 0; u < units.rows; ++u) {
    masses.row(u)[d] = cells.weights[u];
    for (Index j = 0; j < d; ++j)
      masses.row(u)[j] = cells.weights[u] * (cells.means.row(u)[j] - origin[j]);
  }
  const Matrix<double> sums = kernel == Neighbourhood::gaussian
                                  ? blur(masses, lattice, sigma, context)
                                  : sum_bubbles(masses, lattice, sigma, context);
  for (Index u = 0; u < units.rows; ++u)
    for (Index j = 0; j < d && sums.row(u)[d] > 0; ++j)
      units.row(u)[j] = T(origin[j] + sums.row(u)[j] / sums.row(u)[d]);
  for (Index i = 0; i < remote_means.rows; ++i)
    for (Index j = 0; j < d; ++j) units.row(remote[i])[j] = T(remote_means.row(i)[j]);
}

}  // namespace covey::detail
