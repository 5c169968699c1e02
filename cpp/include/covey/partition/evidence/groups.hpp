#pragma once

#include <map>

#include "covey/partition/assign/assigner.hpp"
#include "covey/partition/evidence/separation.hpp"
#include "covey/partition/refine/refine.hpp"
#include "covey/partition/seeding.hpp"

/// Finds the groups that valleys separate: cuts the data into more cells than there are groups,
/// then joins neighbours, the least separated first, until every border is a clear valley.
namespace covey::detail {

/// Groups of rows, and the borders between those that are near each other.
template <class T>
class Borders {
 public:
  /// Starts with a group for each label in use.
  Borders(MatrixView<T> X, const Labels& labels, const Context& context)
      : X_(X), context_(context) {
    groups_.resize(std::ranges::max(labels) + 1);
    for (Row i = 0; i < X.rows; ++i) groups_[labels[i]].rows.push_back(i);
    std::erase_if(groups_, [](const Group& group) { return group.rows.empty(); });
    live_ = all_rows(std::ssize(groups_));
    const double cost = double(X.rows * X.cols) / double(size());
    context.parallel_for(size(), cost, [&](Index begin, Index end) {
      for (Index g = begin; g < end; ++g) find_mean(groups_[g]);
    });
    gaps_ = Matrix<double>(size(), size());
    context.parallel_for(size(), double(size() * X.cols), [&](Index begin, Index end) {
      for (Index a = begin; a < end; ++a)
        for (Index b = 0; b < size(); ++b)
          gaps_.row(a)[b] =
              squared_distance(groups_[a].mean.data(), groups_[b].mean.data(), X.cols);
    });
    for (const Group& group : groups_) measured_at_.push_back(std::ssize(group.rows));
    nearest_.resize(size());
    for (const Row group : live_) find_nearest(group);
  }

  Index size() const { return std::ssize(live_); }

  /// The evidence for the least clear border; NaN for one group.
  double weakest() {
    double least = size() > 1 ? infinity<double> : std::numeric_limits<double>::quiet_NaN();
    for (const Border& border : measured_borders())
      least = std::min(least, known_[border].evidence);
    return least;
  }

  /// Joins groups until every border is a clear valley.
  void join_unseparated() {
    // Between small cells the evidence is faint either way, and then the closest should go first.
    const auto rank = [&](const Border& border) {
      return known_[border].evidence + 2 * known_[border].distance;
    };
    for (;;) {
      std::vector<Border> borders = measured_borders();
      std::erase_if(borders,
                    [&](const Border& border) { return known_[border].evidence >= clear_valley; });
      if (borders.empty()) return;
      join(std::ranges::min(borders, {}, rank));
    }
  }

  template <class U>
  Matrix<U> means() const {
    Matrix<double> all(0, X_.cols);
    for (const Row group : live_) all.append(groups_[group].mean.data());
    return Matrix<U>(all.view());
  }

 private:
  using Border = std::pair<Row, Row>;  // the lower group first

  /// Each group is compared with this many of the nearest.
  static constexpr Index neighbours = 3;

  void find_mean(Group& group) const {
    const std::vector<double> origin(X_.row(group.rows[0]), X_.row(group.rows[0] + 1));
    group.mean = origin;
    std::vector<double> sums(X_.cols);
    for (const Row row : group.rows)
      kernels<ScanKernels<T>>().add_scaled(X_.row(row), origin.data(), 1, X_.cols, sums.data());
    for (Index j = 0; j < X_.cols; ++j) group.mean[j] += sums[j] / double(group.rows.size());
  }

  void find_nearest(Row group) {
    std::vector<Row> others = live_;
    std::erase(others, group);
    const auto last = others.begin() + std::min(neighbours, size() - 1);
    std::ranges::partial_sort(others, last, {},
                              [&](Row other) { return std::pair(gaps_.row(group)[other], other); });
    nearest_[group].assign(others.begin(), last);
  }

  /// The borders between neighbours, each with an entry in `known_`.
  std::vector<Border> measured_borders() {
    std::vector<Border> borders;
    std::vector<std::pair<const Border, Separation>*> fresh;
    double rows = 0;
    for (const Row a : live_)
      for (const Row b : nearest_[a]) {
        borders.emplace_back(std::min(a, b), std::max(a, b));
        const auto [entry, is_new] = known_.try_emplace(borders.back());
        if (!is_new) continue;
        fresh.push_back(&*entry);
        rows += 2 * double(std::min(std::ssize(groups_[a].rows), most_rows_of_a_group));
      }
    const Matrix<double> all = means<double>();
    const double cost = 1 + rows * double(X_.cols + 60) / double(fresh.size() + 1);
    context_.parallel_for(std::ssize(fresh), cost, [&](Index begin, Index end) {
      for (auto* entry : std::span(fresh).subspan(begin, end - begin)) {
        const auto [a, b] = entry->first;
        entry->second = separation_of(X_, groups_[a], groups_[b], all);
      }
    });
    return borders;
  }

  void join(Border border) {
    auto [kept, gone] = border;
    if (groups_[kept].rows.size() < groups_[gone].rows.size()) std::swap(kept, gone);
    Group &group = groups_[kept], &other = groups_[gone];
    const double share = double(other.rows.size()) / double(group.rows.size() + other.rows.size());
    for (Index j = 0; j < X_.cols; ++j) group.mean[j] += share * (other.mean[j] - group.mean[j]);
    group.rows.insert(group.rows.end(), other.rows.begin(), other.rows.end());
    other = {};
    std::erase(live_, gone);

    const auto is_joined = [&](Row g) { return g == border.first || g == border.second; };
    // Borders are measured again unless a large group has hardly changed, and come no nearer.
    const bool outgrown = std::ssize(group.rows) <= most_rows_of_a_group ||
                          4 * std::ssize(group.rows) > 5 * measured_at_[kept];
    if (outgrown) measured_at_[kept] = std::ssize(group.rows);
    for (const Row g : live_) {
      known_.erase(std::minmax(g, gone));
      if (outgrown || gaps_.row(gone)[g] < gaps_.row(kept)[g]) known_.erase(std::minmax(g, kept));
    }
    for (const Row g : live_) {
      gaps_.row(kept)[g] = std::min(gaps_.row(kept)[g], gaps_.row(gone)[g]);
      gaps_.row(g)[kept] = gaps_.row(kept)[g];
    }
    for (const Row g : live_)
      if (g == kept || std::ranges::any_of(nearest_[g], is_joined)) find_nearest(g);
  }

  const MatrixView<T> X_;
  const Context& context_;
  std::vector<Group> groups_;
  std::vector<Row> live_;
  Matrix<double> gaps_;  // squared, between the closest of two groups' first cells
  std::vector<std::vector<Row>> nearest_;
  std::map<Border, Separation> known_;
  std::vector<Index> measured_at_;  // each group's size when its borders were last forgotten
};

/// The evidence for the least clear border between the cells of these centres.
template <class T>
double weakest_border(MatrixView<T> sample, MatrixView<T> centers, const Context& context) {
  return Borders<T>(sample, predict(sample, centers, context), context).weakest();
}

template <class T>
struct SeparateGroups {
  Matrix<T> means;      // no rows if there is no valley
  double evidence = 0;  // for the least clear border
  Index count() const { return std::max<Index>(1, means.rows); }
};

/// How finely find_groups cuts the data.
struct CellRange {
  Index least;  // groups that are about twice as many can go unseen
  Index most;
};

/// The most groups that any cut shows. Too few cells hide groups, and too many leave too few rows
/// to a cell to show a shallow valley, so it tries ever finer cuts.
template <class T>
SeparateGroups<T> find_groups(MatrixView<T> sample, CellRange range, Random& random,
                              const Context& context) {
  constexpr Index first_cells = 4, fewest_rows_of_a_cell = 3;
  // Among few cells, a poor start leaves groups sharing one, which a short refinement mends.
  constexpr Index most_refined = 16;
  constexpr Stop rough{.max_iter = 6, .tol = 2e-3, .stride = long_stride};
  const Index most = std::min(range.most, sample.rows / fewest_rows_of_a_cell);
  const Context::Stage stage(context, 0, 1);
  SeparateGroups<T> best;
  for (Index cells = std::min(first_cells, most); cells > 1; cells = std::min(most, 2 * cells)) {
    Assigner<T> assigner(sample, {}, context);
    Matrix<T> start = seed(sample, {}, cells, Seeding::kmeans_plus_plus, random, context);
    if (cells <= most_refined)
      start = breathe(assigner, std::move(start), hasty, random, context).centers;
    lloyd(assigner, std::move(start), rough, context);
    Borders<T> borders(sample, assigner.labels(), context);
    borders.join_unseparated();
    const double evidence = borders.weakest();
    if (borders.size() > best.count() ||
        (borders.size() == best.count() && evidence > best.evidence))
      best = {.means = borders.template means<T>(), .evidence = evidence};
    if (cells == most || (cells >= range.least && cells >= 2 * best.count())) break;
  }
  return best;
}

}  // namespace covey::detail
