#pragma once

#include <cmath>

#include "covey/core/error.hpp"
#include "covey/core/matrix.hpp"

/// The checks that public functions run once on their input. Rows and columns count from 0.
namespace covey::detail {

/// The least and the greatest of some values; both NaN if any is not finite.
template <class T>
struct Extent {
  T low, high;
};

/// Whether the ends of a range are one value but for rounding, as 0.3 and 0.1 + 0.2 are. Whole
/// numbers are exact.
template <class T>
bool differ_by_rounding(double low, double high) {
  constexpr double roundings = 8;  // what a short sum or a change of units can add up to
  const double magnitude = std::max(std::abs(low), std::abs(high));
  if (low == std::round(low) && high == std::round(high)) return low == high;
  return high - low <= roundings * std::numeric_limits<T>::epsilon() * magnitude;
}

template <class Table>
COVEY_NOINLINE void check_shape(const Table& X, const char* name) {
  require(X.rows > 0 && X.cols > 0, name, " is empty: it has ", X.rows, " rows and ", X.cols,
          " columns");
  require(X.rows <= max_rows, name, " has ", X.rows, " rows; the limit is ", max_rows);
}

template <class T>
[[noreturn]] COVEY_COLD void fail_at(MatrixView<T> X, const char* name, Index position,
                                     const char* rule) {
  const T value = X.data[position];
  const std::string shown = std::isnan(value) ? "NaN" : text_of(value);
  throw CellError(name, shown, position / X.cols, position % X.cols, rule);
}

/// The largest magnitude in X, from its extent. Refuses values that are not finite.
template <class T>
COVEY_NOINLINE double finite_magnitude(MatrixView<T> X, const char* name, Extent<T> extent) {
  if (std::isnan(extent.low))
    fail_at(
        X, name,
        std::ranges::find_if(X.flat(), [](T x) { return !std::isfinite(x); }) - X.flat().begin(),
        "every value must be finite");
  return std::max(-extent.low, extent.high);
}

/// Refuses magnitudes at which a sum of `terms` differences, or squares of them, overflows T.
template <class T>
COVEY_NOINLINE void check_overflow(double magnitude, double terms, bool squared, const char* name) {
  const double room = double(std::numeric_limits<T>::max()) / terms;
  require(2 * magnitude <= (squared ? std::sqrt(room) : room), name, " has values up to ",
          magnitude, ", whose distances would overflow float", 8 * sizeof(T), "; rescale the data");
}

/// Refuses data so small that its squared differences are lost.
template <class T>
COVEY_NOINLINE void check_underflow(double magnitude, const char* name) {
  // From here up, the square of a small share of the magnitude still has all its digits.
  const double smallest =
      std::sqrt(double(std::numeric_limits<T>::min()) / std::numeric_limits<T>::epsilon()) * 16;
  require(magnitude == 0 || magnitude >= smallest, name, " has no value above ", magnitude,
          ", so its squared distances would underflow float", 8 * sizeof(T), "; rescale the data");
}

/// For algorithms that work with squared Euclidean distances in T and add them up over the rows.
template <class T>
void check_magnitude(Index rows, Index cols, const char* name, double magnitude) {
  // Seeding adds up a block of at most 1,024 squared distances in T, and all others in float64.
  check_overflow<T>(magnitude, double(cols) * 1024, true, name);
  check_overflow<double>(magnitude, double(cols) * double(rows), true, name);
}

COVEY_NOINLINE inline void check_weights(Weights weights, Index rows, bool allow_zero) {
  if (weights.empty()) return;
  require(std::ssize(weights) == rows, "sample_weight has ", weights.size(), " entries for ", rows,
          " rows");
  // Leaves room to multiply weights with each other and with squares.
  constexpr double largest = 1e30;
  for (Index i = 0; i < rows; ++i)
    require((weights[i] >= 1 / largest && weights[i] <= largest) ||
                (allow_zero && weights[i] >= 0 && weights[i] < 1),
            "sample_weight is ", weights[i], " at row ", i, "; weights must be ",
            allow_zero ? "non-negative and at most 1e30" : "positive, from 1e-30 to 1e30");
  require(*std::ranges::max_element(weights) > 0, "sample_weight is zero for every row");
}

}  // namespace covey::detail
