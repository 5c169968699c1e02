#pragma once

#include <cmath>
#include <numbers>

#include "covey/core/error.hpp"
#include "covey/kernels/kernels.hpp"

namespace covey {

/// The places of a map's units, row-major, with neighbours 1 apart. On a hexagonal lattice the odd
/// rows are shifted right by one half.
struct Lattice {
  Index rows = 1, cols = 1;
  bool hexagonal = false;
  bool toroidal = false;

  static constexpr Index max_units = 1'000'000;

  void check() const {
    detail::require(rows >= 1 && cols >= 1 && rows <= max_units / cols,
                    "shape must be positive, with at most ", max_units, " units; it is ", rows,
                    " x ", cols);
    detail::require(!(toroidal && hexagonal) || rows == 1 || rows % 2 == 0,
                    "a hexagonal torus needs an even number of rows, not ", rows);
  }

  Index units() const { return rows * cols; }
  double row_spacing() const { return hexagonal ? std::numbers::sqrt3 / 2 : 1; }
  double shift(Index row) const { return hexagonal && row % 2 ? 0.5 : 0; }
  double x(Index unit) const { return double(unit % cols) + shift(unit / cols); }
  double y(Index unit) const { return double(unit / cols) * row_spacing(); }

  /// The lengths after which the lattice wraps around.
  double width() const { return toroidal ? double(cols) : detail::infinity<double>; }
  double height() const {
    return toroidal ? double(rows) * row_spacing() : detail::infinity<double>;
  }
  double across(double dx) const { return std::min(std::abs(dx), width() - std::abs(dx)); }
  double down(double dy) const { return std::min(std::abs(dy), height() - std::abs(dy)); }

  double squared_distance(Index a, Index b) const {
    const double dx = across(x(a) - x(b)), dy = down(y(a) - y(b));
    return dx * dx + dy * dy;
  }

  /// Calls visit(other) for every unit within the radius, the unit itself included.
  template <class Visit>
  void for_each_within(Index unit, double radius, Visit visit) const {
    const auto window = [&](Index middle, double reach, Index count) {
      const Index steps = Index(std::min(reach, double(count))) + 1;
      if (!toroidal)
        return std::pair(std::max<Index>(0, middle - steps), std::min(count, middle + steps + 1));
      return 2 * steps + 1 >= count ? std::pair(Index{0}, count)
                                    : std::pair(middle - steps + count, middle + steps + 1 + count);
    };
    const auto [top, bottom] = window(unit / cols, radius / row_spacing(), rows);
    const auto [left, right] = window(unit % cols, radius, cols);
    for (Index r = top; r < bottom; ++r)
      for (Index c = left; c < right; ++c)
        if (const Index other = r % rows * cols + c % cols;
            squared_distance(unit, other) <= radius * radius * detail::bubble_margin)
          visit(other);
  }
};

}  // namespace covey
