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
      : X_(X), context_(context), outliers_(0, X.cols) {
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
    return size() > 1 ? weakest_of(measured_borders()) : std::numeric_limits<double>::quiet_NaN();
  }

  /// Whether some border looks like a cut through one cloud.
  bool has_a_cut() { return has_a_cut(measured_borders()); }

  /// Joins groups until every border is a clear valley.
  void join_unseparated() {
    // Between small cells the evidence is faint either way, and then the closest should go first.
    const auto rank = [&](const Border& border) {
      return known_[border].evidence + 2 * known_[border].distance;
    };
    for (;;) {
      std::vector<Border> borders = measured_borders();
      if (weakest_of(borders) >= clear_valley) return;
      std::erase_if(borders,
                    [&](const Border& border) { return known_[border].evidence >= clear_valley; });
      join(std::ranges::min(borders, {}, rank));
    }
  }

  Matrix<double> means() const {
    Matrix<double> all(0, X_.cols);
    for (const Row group : live_) all.append(groups_[group].mean.data());
    return all;
  }

  /// The means of the outliers that would drag the centre of any group that took them in.
  const Matrix<double>& outliers() const { return outliers_; }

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
    const Matrix<double> all = means();
    const double cost = 1 + rows * double(X_.cols + 60) / double(fresh.size() + 1);
    context_.parallel_for(std::ssize(fresh), cost, [&](Index begin, Index end) {
      for (auto* entry : std::span(fresh).subspan(begin, end - begin)) {
        const auto [a, b] = entry->first;
        entry->second = separation_of(X_, groups_[a], groups_[b], all);
      }
    });
    return borders;
  }

  bool has_a_cut(const std::vector<Border>& borders) const {
    return std::ranges::any_of(borders, [&](const Border& border) {
      const Separation& separation = known_.at(border);
      return !(separation.evidence >= likely_valley) && !is_far(separation);
    });
  }

  /// Once no group is a mere part of a cloud, their widths can bear each other out.
  double weakest_of(const std::vector<Border>& borders) const {
    const bool groups_are_whole = !has_a_cut(borders);
    double least = infinity<double>;
    for (const Border& border : borders) {
      double evidence = known_.at(border).evidence;
      if (groups_are_whole && evidence < least)
        evidence = std::max(evidence, witnessed_gap(border));
      least = std::min(least, evidence);
    }
    return least;
  }

  double witnessed_gap(Border border) const {
    const Group &low = groups_[border.first], &high = groups_[border.second];
    const std::size_t fewest = std::min(low.rows.size(), high.rows.size());
    std::vector<const Group*> witnesses;
    for (const Row g : nearest_[border.first])
      if (g != border.second && groups_[g].rows.size() >= fewest) witnesses.push_back(&groups_[g]);
    return gap_evidence(X_, low, high, witnesses);
  }

  /// A group takes in the other's rows, unless they are outliers that would more than double its
  /// variance: that would blur its other borders. `distance` is in deviations.
  void absorb(Group& group, const Group& other, double distance) {
    // Parts of one cloud seldom lie twice as far apart as is_far asks. But under ten rows pin the
    // deviation down so poorly that they often seem to.
    const double outlying =
        2 * GroupPair::far_apart * (1 + std::pow(10 / double(group.rows.size()), 2));
    // Outliers are few beside their group.
    constexpr double largest_share = 0.25;
    const double share = double(other.rows.size()) / double(group.rows.size() + other.rows.size());
    const double drag = share * distance;
    if (distance >= outlying && share <= largest_share && drag * distance > 1) {
      if (drag > 1) outliers_.append(other.mean.data());
      return;
    }
    for (Index j = 0; j < X_.cols; ++j) group.mean[j] += share * (other.mean[j] - group.mean[j]);
    group.rows.insert(group.rows.end(), other.rows.begin(), other.rows.end());
  }

  void join(Border border) {
    auto [kept, gone] = border;
    if (groups_[kept].rows.size() < groups_[gone].rows.size()) std::swap(kept, gone);
    Group &group = groups_[kept], &other = groups_[gone];
    absorb(group, other, known_.at(border).fair_distance);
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
  Matrix<double> outliers_;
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

/// Whether two cells of these centres look like parts of one cloud.
template <class T>
bool cuts_a_cloud(MatrixView<T> sample, MatrixView<T> centers, const Context& context) {
  return Borders<T>(sample, predict(sample, centers, context), context).has_a_cut();
}

template <class T>
struct SeparateGroups {
  Matrix<T> means;      // then those of outliers that need a centre; no rows if there is no valley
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
  // The parts of a group of a few rows are too small to be joined reliably, so a tiny sample is
  // cut into every number of cells.
  const bool is_tiny = sample.rows <= 30;
  const Index first = std::min(is_tiny ? 2 : first_cells, most);
  const auto finer = [&](Index cells) { return std::min(most, is_tiny ? cells + 1 : 2 * cells); };
  const Context::Stage stage(context, 0, 1);
  SeparateGroups<T> best;
  Index most_groups = 1;  // outliers aside
  for (Index cells = first; cells > 1; cells = finer(cells)) {
    Assigner<T> assigner(sample, {}, context);
    Matrix<T> start = seed(sample, {}, cells, Seeding::kmeans_plus_plus, random, context);
    if (cells <= most_refined)
      start = breathe(assigner, std::move(start), hasty, random, context).centers;
    lloyd(assigner, std::move(start), rough, context);
    Borders<T> borders(sample, assigner.labels(), context);
    borders.join_unseparated();
    const double evidence = borders.weakest();
    if (borders.size() > most_groups ||
        (borders.size() == most_groups && evidence > best.evidence)) {
      most_groups = borders.size();
      Matrix<double> means = borders.means();
      const Matrix<double>& outliers = borders.outliers();
      for (Index i = 0; i < outliers.rows; ++i) means.append(outliers.row(i));
      best = {.means = Matrix<T>(means.view()), .evidence = evidence};
    }
    if (cells == most || (cells >= range.least && cells >= 2 * best.count())) break;
  }
  return best;
}

}  // namespace covey::detail
