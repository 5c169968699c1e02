#pragma once

#include "covey/core/context.hpp"
#include "covey/core/rows.hpp"
#include "covey/kernels/kernels.hpp"
#include "covey/partition/source.hpp"
#include "covey/som/options.hpp"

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

struct RankedCell {
  double distance;
  Row cell;
};

/// The filled cells by the distance of their means from that of `from`, the nearest first.
inline std::vector<RankedCell> ranked_from(Row from, const Cells& cells) {
  std::vector<RankedCell> ranked;
  for (Row u = 0; u < cells.means.rows; ++u) {
    if (cells.weights[u] == 0) continue;
    const double square =
        squared_distance(cells.means.row(u), cells.means.row(from), cells.means.cols);
    ranked.push_back({.distance = std::sqrt(square), .cell = u});
  }
  std::ranges::stable_sort(ranked, {}, &RankedCell::distance);
  return ranked;
}

/// Seen from any cell, the one at the median distance is among the majority.
inline Row middle_cell(const Cells& cells) {
  const Row heaviest = Row(std::ranges::max_element(cells.weights) - cells.weights.begin());
  double to_go = cells.total_weight() / 2;
  for (const RankedCell& next : ranked_from(heaviest, cells)) {
    to_go -= cells.weights[next.cell];
    if (to_go < 0) return next.cell;
  }
  return heaviest;
}

/// How many radii away this share of the rows must lie to be remote. A few rows cost the map many
/// units from a hundred on. More may be a group that needs units, until no map has room for the
/// way.
inline double remote_radii(double share) {
  if (share >= 0.5) return infinity<double>;
  return share <= 0.1 ? 100 : 1e5;
}

/// The cells that lie far beyond all the others, as those of fill values do. `cells` are of the
/// source's last assignment.
template <class T>
std::vector<Row> remote_cells(Source<T>& source, const Cells& cells) {
  const Index d = cells.means.cols;
  const Row middle_at = middle_cell(cells);
  const double* middle = cells.means.row(middle_at);
  // Copies of one row have no radius but the rounding of their mean, which is far below this.
  const double noise = 1e-12 * std::sqrt(std::inner_product(middle, middle + d, middle, 0.0));
  const std::vector<RankedCell> ranked = ranked_from(middle_at, cells);
  const double total = cells.total_weight();
  double beyond = total;
  std::optional<Survey<T>> survey;
  for (Index i = 1; i < std::ssize(ranked); ++i) {
    beyond -= cells.weights[ranked[i - 1].cell];
    const double greatest_radius = ranked[i].distance / remote_radii(beyond / total);
    if (ranked[i - 1].distance >= greatest_radius) continue;
    // The means understate the radius where rows share few cells. A survey costs a pass, so it
    // waits until they leave a doubt.
    if (!survey) survey = source.survey();
    double radius = ranked[i - 1].distance;
    for (const RankedCell& inner : std::span(ranked).first(i)) {
      const T* row = survey->farthest.row(inner.cell);
      const std::vector<double> farthest(row, row + d);
      radius = std::max(radius, std::sqrt(squared_distance(farthest.data(), middle, d)));
    }
    if (radius <= noise || radius >= greatest_radius) continue;
    std::vector<Row> remote;
    for (const RankedCell& outer : std::span(ranked).subspan(i)) remote.push_back(outer.cell);
    return remote;
  }
  return {};
}

/// Takes the weight from the remote cells: the tail of the neighbourhood times their distance would
/// outweigh the rows of every unit. One cell alone would make all units equal for good, so if no
/// more are left, its farthest row stands in for a remote cell.
template <class T>
void mute(std::span<const Row> remote, Source<T>& source, Cells& cells) {
  if (remote.empty()) return;
  for (const Row u : remote) cells.weights[u] = 0;
  if (std::ranges::count_if(cells.weights, [](double weight) { return weight > 0; }) > 1) return;
  const Index only = std::ranges::max_element(cells.weights) - cells.weights.begin();
  const Survey<T> survey = source.survey();
  std::copy_n(survey.farthest.row(only), cells.means.cols, cells.means.row(remote.front()));
  cells.weights[remote.front()] = cells.weights[only] / double(cells.means.rows);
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
