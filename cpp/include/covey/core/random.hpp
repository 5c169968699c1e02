#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>

#include "covey/core/matrix.hpp"

namespace covey::detail {

/// SplitMix64's finalizer: every input bit affects every output bit.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// SplitMix64. Unlike <random>'s distributions, it draws the same numbers on every platform.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(scramble(seed)) {}

  std::uint64_t next() {
    state_ += 0x9e3779b97f4a7c15;
    return scramble(state_);
  }

  double uniform() { return double(next() >> 11) * 0x1p-53; }
  Index below(Index n) { return Index(uniform() * double(n)); }

  /// Standard normal, by Box and Muller's method.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// An index drawn in proportion to its mass, or -1 if there is no mass at all.
  COVEY_NOINLINE Index pick(std::span<const double> masses) {
    double left = uniform() * std::accumulate(masses.begin(), masses.end(), 0.0);
    Index picked = -1;
    for (Index i = 0; i < std::ssize(masses) && left >= 0; ++i)
      if (masses[i] > 0) {
        picked = i;
        left -= masses[i];
      }
    return picked;
  }

 private:
  std::uint64_t state_;
};

}  // namespace covey::detail
