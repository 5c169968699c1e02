#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "covey/partition/source.hpp"

/// Cells that lie far beyond all others, as those of fill values do, and must not pull a batch map.
namespace covey::detail {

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

}  // namespace covey::detail
