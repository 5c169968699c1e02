#pragma once

#include "covey/core/random.hpp"
#include "covey/partition/evidence/rounding.hpp"
#include "covey/partition/evidence/sorted_rows.hpp"

namespace covey::detail {

/// The data as the tests for groups need it: unweighted, independent observations, with rounded
/// values spread back over their step.
///
/// Copies of a row are separate observations only where rows must repeat: on a crowded grid, or
/// among a few exact values. Elsewhere they would pass for tight groups, so they count once,
/// unless they are a heap: far more copies than the other rows have.
template <class T>
class Sample {
 public:
  Sample(const SortedRows<T>& data, const Rounding& rounding, Random& random,
         const Context& context)
      : source_(data.view()), drawn_(0, source_.cols) {
    const bool copies_count = data.distinct() <= few_values || rounding.is_crowded(data.distinct());
    const Index most = std::max(most_rows, most_values / source_.cols);
    if (data.weights().empty() && rounding.rounded_columns() == 0 && source_.rows <= most) return;

    const std::vector<double> shares = copies_count ? copies_of(data) : once_or_heaped(data);
    const double kept = std::min(1.0, double(most) / std::reduce(shares.begin(), shares.end()));
    double owed = 0.5;
    for (Index i = 0; i < source_.rows; ++i) {
      for (owed += shares[i] * kept; owed >= 1; --owed) draw(i, rounding, random);
      if (i % 4096 == 0) context.poll();
    }
  }

  MatrixView<T> view() const { return drawn_.rows > 0 ? drawn_.view() : source_; }

 private:
  static constexpr Index few_values = 10;
  /// The sample may reach either size. A larger one would show only groups of a few in a million.
  static constexpr Index most_rows = 1 << 17, most_values = 1 << 21;
  /// Copies beyond this many add time and no evidence.
  static constexpr Index most_copies = 1 << 14;
  /// This many copies show a group where they lie apart, and hardly change a cloud that they lie
  /// in.
  static constexpr double heap = 8;

  static std::vector<double> weights_of(const SortedRows<T>& data) {
    if (data.weights().empty()) return std::vector<double>(data.view().rows, 1);
    return {data.weights().begin(), data.weights().end()};
  }

  static std::vector<double> copies_of(const SortedRows<T>& data) {
    std::vector<double> shares = weights_of(data);
    const Index copies = std::min(data.copies(), std::max(most_copies, 4 * data.distinct()));
    const double per_weight = double(copies) / std::reduce(shares.begin(), shares.end());
    for (double& share : shares) share *= per_weight;
    return shares;
  }

  /// A row of the median weight or more is drawn once, a lighter one in proportion, and a heap
  /// several times.
  static std::vector<double> once_or_heaped(const SortedRows<T>& data) {
    std::vector<double> shares = weights_of(data), ranked = shares;
    const auto heaviest = [&](Index rank) {
      std::nth_element(ranked.begin(), ranked.end() - rank, ranked.end());
      return *(ranked.end() - rank);
    };
    const double median = heaviest((data.distinct() + 1) / 2);
    // The top tenth may be heaps, and three rows in any case.
    const double heavy = heaviest(std::max<Index>(3, data.distinct() / 10) + 1);
    // Weights that vary have a tail. Two more such steps are four deviations of log-normal ones.
    const double heaviest_by_chance = heavy * std::pow(heavy / median, 2);
    for (double& share : shares)
      share = share >= heap * heaviest_by_chance ? heap : std::min(1.0, share / median);
    return shares;
  }

  void draw(Index row, const Rounding& rounding, Random& random) {
    drawn_.append(source_.row(row));
    T* values = drawn_.row(drawn_.rows - 1);
    for (Index j = 0; j < drawn_.cols; ++j)
      if (rounding.step(j) > 0) values[j] += T((random.uniform() - 0.5) * rounding.step(j));
  }

  MatrixView<T> source_;
  Matrix<T> drawn_;
};

}  // namespace covey::detail
