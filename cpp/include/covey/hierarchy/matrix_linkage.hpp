#pragma once

#include <cmath>

#include "covey/distance/condensed.hpp"
#include "covey/hierarchy/update_rules.hpp"

namespace covey::detail {

/// Greedy merging in a condensed matrix, which it overwrites. After Müllner (2011), each cluster
/// keeps a lower bound on its distance to the later ones, so every search is along a row. A union
/// takes the lower number: a growing cluster soon has a whole row and hardly any column.
template <class T>
class MatrixLinkage {
 public:
  MatrixLinkage(Buffer<T> distances, std::vector<double> weights, LinkageMethod method,
                const Context& context)
      : n_(std::ssize(weights)),
        distances_(std::move(distances)),
        weights_(std::move(weights)),
        weighted_(std::ranges::count(weights_, 1.0) < n_),
        method_(method),
        context_(context),
        live_(all_rows(n_)),
        nearest_(n_),
        offsets_(n_),
        bounds_(n_),
        dead_(n_, 0) {
    context.parallel_for(n_, double(n_) / 4, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        offsets_[i] = row_start(n_, i) - i - 1;
        if (is_geometric(method_)) square_row(i);
        search_row(i);
      }
    });
  }

  Merges run() {
    Merges merges;
    merges.reserve(n_);
    while (live_.size() > 1) {
      const Row a = Row(kernels<T>().least(bounds_.data(), dead_.data(), live_.back()).index),
                b = nearest_[a];
      if (dead_[b] != 0 || at(a, b) != bounds_[a]) {
        search_row(a);
        continue;
      }
      const double between = bounds_[a];
      merges.push_back({a, b, is_geometric(method_) ? std::sqrt(std::max(between, 0.0)) : between});
      with_update_rule(method_, weights_[a], weights_[b], between,
                       [&](auto rule) { merge(a, b, rule); });
      if (merges.size() % 64 == 0) context_.report(std::ssize(merges), n_);
    }
    return merges;
  }

 private:
  /// Beyond this many items the matrix is out of the cache, and a column's entries are each a miss.
  static constexpr Index cached_items = 2000;

  T& at(Index i, Index j) { return distances_[offsets_[i] + j]; }

  void square_row(Index i) {
    T* row = distances_.data() + row_start(n_, i);
    for (Index j = 0; j < n_ - i - 1; ++j) row[j] *= row[j];
    if (method_ != LinkageMethod::ward || !weighted_) return;
    const double own = weights_[i], *others = weights_.data() + i + 1;
    for (Index j = 0; j < n_ - i - 1; ++j)
      row[j] = T(row[j] * (2 * own * others[j] / (own + others[j])));
  }

  void search_row(Index i) {
    const auto least = kernels<T>().least(distances_.data() + row_start(n_, i),
                                          dead_.data() + i + 1, live_.back() - i);
    bounds_[i] = least.value;
    nearest_[i] = Row(i + 1 + least.index);
  }

  template <class Rule>
  void merge(Row a, Row b, Rule rule) {
    const auto place_of_b = live_.erase(std::ranges::lower_bound(live_, b));
    const Index before_b = place_of_b - live_.begin(),
                before_a = std::ranges::lower_bound(live_, a) - live_.begin();
    context_.parallel_for(
        std::ssize(live_), n_ > cached_items ? 14 : 1, [&](Index begin, Index end) {
          const Index ahead = n_ > 500 ? 56 : n_;
          const Row* live = live_.data();
          const double* weights = weights_.data();
          Index i = begin;
          for (const Index stop = std::min(end, before_a); i < stop; ++i) {
            if (i + ahead < stop)
              prefetch(&at(live[i + ahead], a)), prefetch(&at(live[i + ahead], b));
            const Row k = live[i];
            const T distance = at(k, a) = T(rule(at(k, a), at(k, b), weights[k]));
            if (distance <= bounds_[k]) bounds_[k] = distance, nearest_[k] = a;
          }
          i += i == before_a;
          for (const Index stop = std::min(end, before_b); i < stop; ++i) {
            if (i + ahead < stop) prefetch(&at(live[i + ahead], b));
            at(a, live[i]) = T(rule(at(a, live[i]), at(live[i], b), weights[live[i]]));
          }
          for (; i < end; ++i)
            at(a, live[i]) = T(rule(at(a, live[i]), at(b, live[i]), weights[live[i]]));
        });
    weights_[a] += weights_[b];
    dead_[b] = infinity<T>;
    search_row(a);
  }

  const Index n_;
  Buffer<T> distances_;
  std::vector<double> weights_;
  const bool weighted_;
  const LinkageMethod method_;
  const Context& context_;
  std::vector<Row> live_, nearest_;
  std::vector<Index> offsets_;
  std::vector<T> bounds_;
  std::vector<T> dead_;  // 0 or infinity, added to a row to mask it
};

}  // namespace covey::detail
