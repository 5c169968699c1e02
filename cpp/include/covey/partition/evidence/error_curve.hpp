#pragma once

#include <cmath>

#include "covey/core/matrix.hpp"

namespace covey::detail {

/// The error for ascending ks, from k = 1 on.
class ErrorCurve {
 public:
  /// `rows` is the number of observations.
  explicit ErrorCurve(Index rows) : rows_(rows) {}

  void add(Index k, double error) {
    ks_.push_back(k);
    errors_.push_back(error);
  }

  /// The log of the share of the error that k clusters leave.
  double log_share(Index k) const { return log_share_at(position(k)); }

  /// How many times faster the log of the error falls on the way to k than anywhere after it.
  double sharpness(Index k) const {
    const Index at = position(k), last = std::ssize(ks_) - 1;
    // With fewer than two rows to a cluster, the error falls by chance.
    if (at == 0 || 2 * k > rows_) return 0;
    if (errors_[at] == 0) return infinity<double>;
    if (at == last || errors_[at + 1] == 0) return 1;
    double later = 1e-9;
    for (Index to = at + 1; to <= last; ++to)
      if (errors_[to] > 0) later = std::max(later, fall(to));
    return fall(at) / later;
  }

 private:
  Index position(Index k) const { return std::ranges::lower_bound(ks_, k) - ks_.begin(); }

  double log_share_at(Index at) const {
    return std::log(std::max(errors_[at] / errors_[0], 1e-300));
  }

  double fall(Index to) const {
    return (log_share_at(to - 1) - log_share_at(to)) / double(ks_[to] - ks_[to - 1]);
  }

  Index rows_;
  std::vector<Index> ks_;
  std::vector<double> errors_;
};

}  // namespace covey::detail
