#pragma once

#include <concepts>
#include <ranges>
#include <utility>

#include "covey/core/matrix.hpp"

/// The inputs that stand for distances, where a function also takes observations.
namespace covey {

/// Any items with any dissimilarity. `items.size()` is their number, and `items(i, j)` is finite
/// and not negative. It is called only with i < j, from several threads at once, and perhaps more
/// than once for a pair. An exception from it ends the call.
template <class Items>
concept Dissimilarity = requires(const Items& items, Index i) {
  { items.size() } -> std::convertible_to<Index>;
  { items(i, i) } -> std::convertible_to<double>;
};

/// A condensed distance matrix in a std::vector, a std::span or the like.
template <class Values>
concept Condensed = std::ranges::contiguous_range<Values> &&
                    Real<std::ranges::range_value_t<Values>> && !Dissimilarity<Values>;

/// Either of the two.
template <class Input>
concept GivenDistances = Dissimilarity<Input> || Condensed<Input>;

namespace detail {

template <class Function>
struct FunctionOfPairs {
  Index count;
  Function function;

  Index size() const { return count; }
  double operator()(Index i, Index j) const { return double(function(i, j)); }
};

template <Condensed Values>
std::span<const std::ranges::range_value_t<Values>> span_of(const Values& values) {
  return {std::ranges::data(values), std::ranges::size(values)};
}

}  // namespace detail

/// The Dissimilarity of n items for which function(i, j) gives the values. It keeps a copy of the
/// function, and stores no value.
template <class Function>
Dissimilarity auto from_function(Index n, Function function) {
  return detail::FunctionOfPairs<Function>{.count = n, .function = std::move(function)};
}

}  // namespace covey
