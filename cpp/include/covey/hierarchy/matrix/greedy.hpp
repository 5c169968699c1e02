#pragma once

#include "covey/hierarchy/matrix/cluster_matrix.hpp"

namespace covey::detail {

/// Greedy merging in a condensed matrix, which it overwrites. After Müllner (2011), each cluster
/// keeps a lower bound on its distance to the later ones, so every search is along a row. A union
/// takes the lower number: a growing cluster soon has a whole row and hardly any column.
template <class T>
class MatrixGreedy {
 public:
  COVEY_NOINLINE MatrixGreedy(ClusterMatrix<T>& matrix, const Context& context)
      : matrix_(matrix),
        n_(matrix.size()),
        context_(context),
        live_(all_rows(n_)),
        nearest_(n_),
        offsets_(n_),
        bounds_(n_),
        dead_(n_, 0) {
    context.parallel_for(n_, double(n_) / 4, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        offsets_[i] = row_start(n_, i) - i - 1;
        search_row(i);
      }
    });
  }

  template <class MakeRule>
  void run(MakeRule make_rule, Merges& merges) {
    for (const Index total = std::ssize(merges) + n_; live_.size() > 1;) {
      const Row a = Row(kernels<ScanKernels<T>>()
                            .least(bounds_.data(), dead_.data(), live_.back())
                            .index),
                b = nearest_[a];
      if (dead_[b] != 0 || at(a, b) != bounds_[a]) {
        search_row(a);
        continue;
      }
      merges.push_back(matrix_.merge_of(a, b, bounds_[a]));
      merge(a, b, make_rule(matrix_.weights[a], matrix_.weights[b], bounds_[a]));
      if (merges.size() % 64 == 0) context_.report(std::ssize(merges), total);
    }
  }

 private:
  /// Beyond this many items the matrix is out of the cache, and a column's entries are each a miss.
  static constexpr Index cached_items = 2000;

  T& at(Index i, Index j) { return matrix_.costs[offsets_[i] + j]; }

  COVEY_NOINLINE void search_row(Index i) {
    const auto least = kernels<ScanKernels<T>>().least(matrix_.row(i).data(), dead_.data() + i + 1,
                                                       live_.back() - i);
    bounds_[i] = least.value;
    nearest_[i] = Row(i + 1 + least.index);
  }

  template <class Rule>
  void merge(Row a, Row b, Rule rule) {
    COVEY_ASSERT(a < b && dead_[a] == 0 && dead_[b] == 0);
    const auto place_of_b = live_.erase(std::ranges::lower_bound(live_, b));
    const Index before_b = place_of_b - live_.begin(),
                before_a = std::ranges::lower_bound(live_, a) - live_.begin();
    context_.parallel_for(
        std::ssize(live_), n_ > cached_items ? 14 : 1, [&](Index begin, Index end) {
          // Entries down a column lie a row apart, so they are asked for well ahead.
          const Index ahead = n_ > 500 ? 56 : n_;
          const Row* live = live_.data();
          const double* weights = matrix_.weights.data();
          Index i = begin;
          for (const Index stop = std::min(end, before_a); i < stop; ++i) {
            if (i + ahead < stop)
              prefetch(&at(live[i + ahead], a)), prefetch(&at(live[i + ahead], b));
            const Row k = live[i];
            const T distance = T(rule(at(k, a), at(k, b), weights[k]));
            at(k, a) = distance;
            if (distance <= bounds_[k]) {
              bounds_[k] = distance;
              nearest_[k] = a;
            }
          }
          i += i == before_a;
          for (const Index stop = std::min(end, before_b); i < stop; ++i) {
            if (i + ahead < stop) prefetch(&at(live[i + ahead], b));
            at(a, live[i]) = T(rule(at(a, live[i]), at(live[i], b), weights[live[i]]));
          }
          for (; i < end; ++i)
            at(a, live[i]) = T(rule(at(a, live[i]), at(b, live[i]), weights[live[i]]));
        });
    matrix_.weights[a] += matrix_.weights[b];
    dead_[b] = infinity<T>;
    search_row(a);
  }

  ClusterMatrix<T>& matrix_;
  const Index n_;
  const Context& context_;
  std::vector<Row> live_, nearest_;
  std::vector<Index> offsets_;
  std::vector<T> bounds_;
  std::vector<T> dead_;  // 0 or infinity, added to a row to mask it
};

}  // namespace covey::detail
