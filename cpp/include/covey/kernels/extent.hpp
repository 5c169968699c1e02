#pragma once

#include <mutex>

#include "covey/core/checks.hpp"
#include "covey/core/context.hpp"
#include "covey/kernels/kernels.hpp"

/// The checks that must read every value, and so go through a kernel.
namespace covey::detail {

/// The extent of the values taken so far. Threads may share it.
template <class T>
class RunningExtent {
 public:
  void take(std::span<const T> values) {
    const auto part = kernels<ScanKernels<T>>().extent(values.data(), std::ssize(values));
    const std::lock_guard lock(mutex_);
    all_ = std::isnan(part.low)
               ? part
               : Extent<T>{std::min(all_.low, part.low), std::max(all_.high, part.high)};
  }
  Extent<T> value() const { return all_; }

 private:
  Extent<T> all_{infinity<T>, -infinity<T>};
  std::mutex mutex_;
};

template <class T>
COVEY_NOINLINE Extent<T> extent_of(std::span<const T> values, const Context& context) {
  RunningExtent<T> extent;
  context.parallel_for(std::ssize(values), 0.05, [&](Index begin, Index end) {
    extent.take(values.subspan(begin, end - begin));
  });
  return extent.value();
}

/// Refuses an empty matrix and values that are not finite. Returns the largest magnitude.
template <class T>
double check_finite(MatrixView<T> X, const char* name, const Context& context) {
  check_shape(X, name);
  return finite_magnitude(X, name, extent_of(X.flat(), context));
}

/// Checks the shape, the values and their magnitude.
template <class T>
COVEY_NOINLINE void check_points(MatrixView<T> X, const char* name, const Context& context,
                                 bool fitting = true) {
  const double magnitude = check_finite(X, name, context);
  check_magnitude<T>(X.rows, X.cols, name, magnitude);
  if (fitting) check_underflow<T>(magnitude, name);
}

}  // namespace covey::detail
