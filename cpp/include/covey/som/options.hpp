#pragma once

#include <optional>

#include "covey/som/lattice.hpp"

namespace covey {

/// How a unit's pull falls off along the lattice: smoothly, or at once beyond sigma.
enum class Neighbourhood { gaussian, bubble };
/// Whether the units move after each epoch or after each row.
enum class SomMode { batch, online };
/// A flat sheet over the principal components, or random rows.
enum class SomStart { pca, random };

/// A value that falls geometrically through two phases. Ordering takes the first third of the
/// training and 60% of the fall; fine-tuning takes the rest.
struct Decay {
  double start, end;

  static constexpr double ordering_time = 1.0 / 3, ordering_fall = 0.6;

  double at(Index step, Index steps) const {
    const double time = steps > 1 ? double(step) / double(steps - 1) : 1;
    const double fall = time < ordering_time
                            ? ordering_fall * time / ordering_time
                            : 1 - (1 - ordering_fall) * (1 - time) / (1 - ordering_time);
    return start * std::exp(std::log(end / start) * fall);
  }
};

/// How a map is trained. What is left out follows from the lattice and the number of rows.
struct SomOptions {
  Neighbourhood kernel = Neighbourhood::gaussian;
  SomMode mode = SomMode::batch;
  SomStart init = SomStart::pca;
  std::optional<Index> epochs = {};
  std::optional<Decay> sigma = {};
  Decay learning_rate = {0.5, 0.02};  // online only
  /// Stop in fine-tuning once an epoch moves the units by less than this share of the map's spread.
  double tol = 0;
  Weights sample_weight = {};
  std::uint64_t seed = 0;

  Decay sigma_for(const Lattice& lattice) const {
    const bool bubble = kernel == Neighbourhood::bubble;
    const double end = bubble ? 1 : 0.75;
    const double start = double(std::max(lattice.rows, lattice.cols)) / (bubble ? 1.5 : 2.5);
    return sigma.value_or(Decay{.start = std::max(end, start), .end = end});
  }

  /// Online training wants Kohonen's 500 steps per unit.
  Index epochs_for(const Lattice& lattice, Index rows) const {
    return epochs.value_or(mode == SomMode::batch
                               ? 30
                               : std::max<Index>(2, detail::ceil_div(500 * lattice.units(), rows)));
  }

  void check() const {
    detail::require(epochs.value_or(0) >= 0 && tol >= 0, "epochs and tol must not be negative");
    for (const double value : {sigma ? sigma->start : 1, sigma ? sigma->end : 1})
      detail::require(value >= 1e-6 && value <= 1e6, "sigma must be from 1e-6 to 1e6, not ", value);
    for (const double value : {learning_rate.start, learning_rate.end})
      detail::require(value > 0 && value <= 1, "learning_rate must be above 0 and at most 1, not ",
                      value);
  }
};

}  // namespace covey
