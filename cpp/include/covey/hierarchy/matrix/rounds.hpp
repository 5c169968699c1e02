#pragma once

#include "covey/hierarchy/matrix/cluster_matrix.hpp"
#include "covey/neighbors/nearest_foreign.hpp"

namespace covey::detail {

/// For a reducible method, merges all mutual nearest pairs at once and rewrites the matrix without
/// them, in place. That streams through the rows, where single merges walk down columns.
template <class T, class MakeRule>
class MatrixRounds {
 public:
  MatrixRounds(ClusterMatrix<T>& matrix, MakeRule make_rule, const Context& context)
      : matrix_(matrix), make_rule_(make_rule), context_(context), numbers_(matrix.size()) {
    std::iota(numbers_.begin(), numbers_.end(), 0);
  }

  /// Goes on while rounds pay. The merges come unsorted.
  void run(Merges& merges) {
    const Index total = matrix_.size();
    NearestForeign<T> nearest(numbers_, context_);
    context_.parallel_for(total - 1, double(total) / 4, [&](Index begin, Index end, int worker) {
      for (Index i = begin; i < end; ++i) nearest.offer(worker, i, i + 1, matrix_.row(i));
    });
    while (matrix_.size() > 1) {
      pair_up(nearest);
      if (std::ssize(pairs_) * clusters_per_merge < matrix_.size()) break;
      for (const Pair& pair : pairs_) merges.push_back(matrix_.merge_of(pair.a, pair.b, pair.cost));
      nearest = rewrite();
      context_.report(std::ssize(merges), total);
    }
  }

 private:
  /// A round must merge one pair for this many clusters.
  static constexpr Index clusters_per_merge = 25;

  struct Pair {
    Row a, b;  // a < b
    T cost;
    std::invoke_result_t<MakeRule, double, double, double> rule;
  };

  void pair_up(const NearestForeign<T>& nearest) {
    pairs_.clear();
    kept_.clear();
    std::vector<bool> gone(matrix_.size());
    for (Row a = 0; a < matrix_.size(); ++a) {
      if (gone[a]) continue;
      const auto [cost, b] = nearest.of(a);
      if (b > a && !gone[b] && nearest.of(b).value == cost) {
        gone[b] = true;
        const auto rule = make_rule_(matrix_.weights[a], matrix_.weights[b], cost);
        pairs_.push_back({.a = a, .b = Row(b), .cost = cost, .rule = rule});
      }
      kept_.push_back(a);
    }
  }

  NearestForeign<T> rewrite() {
    const Index n = matrix_.size(), m = std::ssize(kept_);
    NearestForeign<T> nearest({numbers_.data(), kept_.size()}, context_);
    // A wave's rows run side by side, so they must land before the first one's old place.
    for (Index first = 0, last; first < m - 1; first = last) {
      last = first + 1;
      while (last < m - 1 && row_start(m, last + 1) <= row_start(n, kept_[first])) ++last;
      context_.parallel_for(last - first, double(n - kept_[first]) / 4,
                            [&](Index begin, Index end, int worker) {
                              Buffer<T> scratch(n);
                              for (Index i = first + begin; i < first + end; ++i)
                                nearest.offer(worker, i, i + 1, rewrite_row(i, scratch.data()));
                            });
    }
    for (const Pair& pair : pairs_) matrix_.weights[pair.a] += matrix_.weights[pair.b];
    for (Index i = 0; i < m; ++i) {
      matrix_.weights[i] = matrix_.weights[kept_[i]];
      matrix_.items[i] = matrix_.items[kept_[i]];
    }
    matrix_.weights.resize(m);
    matrix_.items.resize(m);
    return nearest;
  }

  /// `to_old` has room for the costs from new cluster i to each old one.
  std::span<const T> rewrite_row(Index i, T* to_old) {
    const Index m = std::ssize(kept_), a = kept_[i];
    std::ranges::copy(matrix_.row(a), to_old + a + 1);
    double weight = matrix_.weights[a];
    auto pair = std::ranges::lower_bound(pairs_, a, {}, &Pair::a);
    if (pair != pairs_.end() && pair->a == a) {
      weight += matrix_.weights[pair->b];
      unite(*pair, to_old);
      ++pair;
    }

    for (; pair != pairs_.end(); ++pair)
      to_old[pair->a] = T(pair->rule(to_old[pair->a], to_old[pair->b], weight));
    T* const out = matrix_.costs.data() + row_start(m, i);
    for (Index j = i + 1; j < m; ++j) out[j - i - 1] = to_old[kept_[j]];
    return {out, std::size_t(m - i - 1)};
  }

  /// Turns the costs from a pair's first cluster into those from its union.
  void unite(const Pair pair, T* to_old) {
    constexpr Index ahead = 32;
    const Index n = matrix_.size(), b = pair.b;
    const double* weights = matrix_.weights.data();
    const auto in_column = [&, costs = matrix_.costs.data()](Index k) {
      return costs + row_start(n, k) + b - k - 1;
    };
    for (Index k = pair.a + 1; k < b; ++k) {
      if (k + ahead < b) prefetch(in_column(k + ahead));
      to_old[k] = T(pair.rule(to_old[k], *in_column(k), weights[k]));
    }
    const T* from_b = matrix_.row(b).data();
    for (Index k = b + 1; k < n; ++k)
      to_old[k] = T(pair.rule(to_old[k], from_b[k - b - 1], weights[k]));
  }

  ClusterMatrix<T>& matrix_;
  const MakeRule make_rule_;
  const Context& context_;
  std::vector<Lane<T>> numbers_;  // every cluster is a component of its own
  std::vector<Pair> pairs_;
  std::vector<Row> kept_;  // by new place, the old one
};

}  // namespace covey::detail
