#pragma once

#include "covey/search/kernels.hpp"

namespace covey::detail {

/// The sum of vectors' outer products with themselves.
class OuterProducts {
 public:
  explicit OuterProducts(Index dims)
      : dims_(dims), waiting_(batch, padded(dims)), sum_(padded(dims), padded(dims)) {}

  /// Where to write the next vector.
  double* next() {
    if (count_ == batch) flush();
    return waiting_.row(count_++);
  }

  void add_to(Matrix<double>& total) {
    flush();
    for (Index j = 0; j < dims_; ++j)
      for (Index k = 0; k < dims_; ++k) total.row(j)[k] += sum_.row(std::max(j, k))[std::min(j, k)];
  }

 private:
  /// Enough vectors to pay for a pass over the sum, and few enough to stay in the cache.
  static constexpr Index batch = 64;

  static Index padded(Index dims) { return round_up(dims, packet_width<double>); }

  void flush() {
    kernels<double>().add_outer_products(waiting_.row(0), count_, dims_, sum_.cols, sum_.row(0));
    count_ = 0;
  }

  Index dims_, count_ = 0;
  Matrix<double> waiting_, sum_;
};

}  // namespace covey::detail
