#pragma once

#include <ranges>

#include "covey/kernels/panels.hpp"
#include "covey/partition/lloyd.hpp"

/// Splitting and merging cells: the one mechanism behind refinement, LBG, ISODATA and choosing k.
namespace covey::detail {

/// Replaces centre c by two, `offset` to either side of it.
template <class T>
COVEY_NOINLINE void split_center(Matrix<T>& centers, Index c, std::span<const double> offset) {
  std::vector<T> twin(centers.cols);
  for (Index j = 0; j < centers.cols; ++j) {
    twin[j] = T(centers.row(c)[j] + offset[j]);
    centers.row(c)[j] = T(centers.row(c)[j] - offset[j]);
  }
  centers.append(twin.data());
}

/// Splits each of the cells toward its farthest row, which tends to lie along its widest axis.
template <class T>
COVEY_NOINLINE Matrix<T> split_cells(const Fit<T>& fit, const Survey<T>& survey,
                                     std::span<const Row> cells) {
  Matrix<T> centers = fit.centers;
  std::vector<double> offset(centers.cols);
  for (const Row c : cells) {
    // About where the halves' means will be, so that they drift little from here.
    const double share = 0.7 * std::sqrt(survey.errors[c] / fit.cells.weights[c] /
                                         double(centers.cols) / survey.reach[c]);
    for (Index j = 0; j < centers.cols; ++j)
      offset[j] = share * (double(survey.farthest.row(c)[j]) - centers.row(c)[j]);
    split_center(centers, c, offset);
  }
  return centers;
}

struct CellPair {
  double cost;
  Row a, b;
  auto operator<=>(const CellPair&) const = default;
};

COVEY_NOINLINE inline void sort_pairs(std::vector<CellPair>& pairs) {
  std::sort(pairs.begin(), pairs.end());
}

/// Each centre with its cheapest partner, cheapest first. price(a, b, squared distance) is a pair's
/// cost.
template <class T, class Price>
std::vector<CellPair> cheapest_partners(const Matrix<T>& centers, Price price,
                                        const Context& context) {
  const Index k = centers.rows;
  const Panels<T> panels(centers.view(), context);
  std::vector<CellPair> pairs(k, {.cost = infinity<double>, .a = 0, .b = 0});
  context.parallel_for(k, double(k) * (1 + double(centers.cols) / 16), [&](Index begin, Index end) {
    Buffer<T> squares(k);
    Buffer<double> costs(k);
    std::vector<double> penalties(k);
    for (Row a = Row(begin); a < end; ++a) {
      squared_distances(centers.row(a), panels, k, centers.cols, squares.data());
      for (Row b = 0; b < k; ++b) costs[b] = price(a, b, squares[b]);
      penalties[a] = infinity<double>;
      const auto [cost, b] =
          kernels<ScanKernels<double>>().least(costs.data(), penalties.data(), k);
      penalties[a] = 0;
      if (cost < infinity<double>)
        pairs[a] = {.cost = cost, .a = std::min(a, Row(b)), .b = std::max(a, Row(b))};
    }
  });
  sort_pairs(pairs);
  return pairs;
}

/// Merges up to `count` of the pairs, in order and no cell twice. Returns how many it merged.
template <class T>
COVEY_NOINLINE Index merge_cells(Matrix<T>& centers, std::vector<double>& weights,
                                 std::span<const CellPair> pairs, Index count) {
  std::vector<char> used(centers.rows);
  std::vector<Row> gone;
  for (const auto [cost, a, b] : pairs) {
    if (std::ssize(gone) == count || used[a] || used[b] || a == b) continue;
    used[a] = true;
    used[b] = true;
    weights[a] += weights[b];
    const double share = weights[b] / weights[a];
    for (Index j = 0; j < centers.cols; ++j)
      centers.row(a)[j] += T(share * (double(centers.row(b)[j]) - centers.row(a)[j]));
    gone.push_back(b);
  }
  sort_rows(gone);
  for (const Row b : gone | std::views::reverse) {  // so that no number still to come changes
    centers.remove(b);
    weights[b] = weights.back();
    weights.pop_back();
  }
  return std::ssize(gone);
}

/// Merges the pairs that add the least error until k centres are left.
template <class T>
COVEY_NOINLINE Matrix<T> merge_down_to(Index k, const Fit<T>& fit, const Context& context) {
  Matrix<T> centers = fit.centers;
  std::vector<double> weights = fit.cells.weights;
  while (centers.rows > k) {
    const auto added_error = [&](Row a, Row b, double square) {
      return square * (weights[a] * weights[b] / (weights[a] + weights[b]));
    };
    std::vector<CellPair> pairs = cheapest_partners(centers, added_error, context);
    pairs.resize(std::min(centers.rows, 2 * (centers.rows - k)));
    merge_cells(centers, weights, pairs, centers.rows - k);
  }
  return centers;
}

}  // namespace covey::detail
