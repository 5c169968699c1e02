#pragma once

#include <cmath>
#include <mutex>

#include "covey/core/context.hpp"
#include "covey/core/error.hpp"
#include "covey/search/kernels.hpp"

/// The checks that public functions run once on their input. Rows and columns count from 0.
namespace covey {

/// The least and the greatest value, both NaN if any is not finite. Threads may share it.
template <class T>
class RunningExtent {
 public:
  void take(std::span<const T> values) {
    const auto part = kernels<T>().extent(values.data(), std::ssize(values));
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
Extent<T> extent_of(std::span<const T> values, const Context& context) {
  RunningExtent<T> extent;
  context.parallel_for(std::ssize(values), 0.05, [&](Index begin, Index end) {
    extent.take(values.subspan(begin, end - begin));
  });
  return extent.value();
}

/// Whether the ends of a range are one value but for rounding, as 0.3 and 0.1 + 0.2 are. Whole
/// numbers are exact.
template <class T>
bool differ_by_rounding(double low, double high) {
  constexpr double roundings = 8;  // what a short sum or a change of units can add up to
  const double magnitude = std::max(std::abs(low), std::abs(high));
  if (low == std::round(low) && high == std::round(high)) return low == high;
  return high - low <= roundings * std::numeric_limits<T>::epsilon() * magnitude;
}

template <class T>
void check_shape(MatrixView<T> X, const char* name) {
  require(X.rows > 0 && X.cols > 0, name, " is empty: it has ", X.rows, " rows and ", X.cols,
          " columns");
  require(X.rows <= max_rows, name, " has ", X.rows, " rows; the limit is ", max_rows);
}

template <class T>
[[noreturn]] void fail_at(MatrixView<T> X, const char* name, Index position, const char* rule) {
  const T value = X.data[position];
  const std::string shown = std::isnan(value) ? "NaN" : detail::text_of(value);
  throw RowError(detail::text_of(name, " has ", shown, " at row "), position / X.cols,
                 detail::text_of(", column ", position % X.cols, "; ", rule));
}

/// The largest magnitude in X, from its extent. Refuses values that are not finite.
template <class T>
double finite_magnitude(MatrixView<T> X, const char* name, Extent<T> extent) {
  if (std::isnan(extent.low))
    fail_at(
        X, name,
        std::ranges::find_if(X.flat(), [](T x) { return !std::isfinite(x); }) - X.flat().begin(),
        "every value must be finite");
  return std::max(-extent.low, extent.high);
}

/// Refuses an empty matrix and values that are not finite. Returns the largest magnitude.
template <class T>
double check_finite(MatrixView<T> X, const char* name, const Context& context) {
  check_shape(X, name);
  return finite_magnitude(X, name, extent_of(X.flat(), context));
}

/// Refuses magnitudes at which a sum of `terms` differences, or squares of them, overflows T.
template <class T>
void check_overflow(double magnitude, double terms, bool squared, const char* name) {
  const double room = double(std::numeric_limits<T>::max()) / terms;
  require(2 * magnitude <= (squared ? std::sqrt(room) : room), name, " has values up to ",
          magnitude, ", whose distances would overflow float", 8 * sizeof(T), "; rescale the data");
}

/// Refuses data so small that its squared differences are lost.
template <class T>
void check_underflow(double magnitude, const char* name) {
  const double smallest =
      std::sqrt(double(std::numeric_limits<T>::min()) / std::numeric_limits<T>::epsilon()) * 16;
  require(magnitude == 0 || magnitude >= smallest, name, " has no value above ", magnitude,
          ", so its squared distances would underflow float", 8 * sizeof(T), "; rescale the data");
}

/// For algorithms that work with squared Euclidean distances in T and add them up over the rows.
template <class T>
void check_magnitude(MatrixView<T> X, const char* name, double magnitude) {
  check_overflow<T>(magnitude, double(X.cols) * 1024, true, name);
  check_overflow<double>(magnitude, double(X.cols) * double(X.rows), true, name);
}

/// Checks the shape, the values and their magnitude.
template <class T>
void check_points(MatrixView<T> X, const char* name, const Context& context, bool fitting = true) {
  const double magnitude = check_finite(X, name, context);
  check_magnitude(X, name, magnitude);
  if (fitting) check_underflow<T>(magnitude, name);
}

inline void check_weights(Weights weights, Index rows, bool allow_zero) {
  if (weights.empty()) return;
  require(std::ssize(weights) == rows, "sample_weight has ", weights.size(), " entries for ", rows,
          " rows");
  constexpr double largest =
      1e30;  // leaves room to multiply weights with each other and with squares
  for (Index i = 0; i < rows; ++i)
    require((weights[i] >= 1 / largest && weights[i] <= largest) ||
                (allow_zero && weights[i] >= 0 && weights[i] < 1),
            "sample_weight is ", weights[i], " at row ", i, "; weights must be ",
            allow_zero ? "non-negative and at most 1e30" : "positive, from 1e-30 to 1e30");
  require(*std::ranges::max_element(weights) > 0, "sample_weight is zero for every row");
}

}  // namespace covey
