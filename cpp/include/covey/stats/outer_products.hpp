#pragma once

#include "covey/core/context.hpp"
#include "covey/kernels/kernels.hpp"

namespace covey::detail {

/// The sum of vectors' outer products with themselves.
class OuterProducts {
 public:
  OuterProducts(Index dims, const Context& context)
      : context_(context),
        dims_(dims),
        waiting_(batch, padded(dims)),
        sum_(zeros<double>(padded(dims), padded(dims), context)) {}

  /// Where to write the next vector.
  double* next() {
    if (count_ == batch) flush();
    return waiting_.row(count_++);
  }

  void add_to(Matrix<double>& total) {
    flush();
    context_.parallel_for(dims_, 4 * double(dims_), [&](Index begin, Index end) {
      for (Index j = begin; j < end; ++j)
        for (Index k = 0; k < dims_; ++k)
          total.row(j)[k] += sum_.row(std::max(j, k))[std::min(j, k)];
    });
  }

 private:
  /// Enough vectors to pay for a pass over the sum, and few enough to stay in the cache.
  static constexpr Index batch = 64;

  static Index padded(Index dims) { return round_up(dims, packet_width<double>); }

  void flush() {
    constexpr Index strip = 256;  // columns between two chances to cancel
    for (Index k = 0; k < dims_; k += strip) {
      kernels<ProductKernels<double>>().add_outer_products(waiting_.row(0) + k, count_, dims_ - k,
                                                           std::min(strip, dims_ - k), sum_.cols,
                                                           sum_.row(k) + k);
      context_.poll();
    }
    count_ = 0;
  }

  const Context& context_;
  Index dims_, count_ = 0;
  Matrix<double> waiting_, sum_;
};

}  // namespace covey::detail
