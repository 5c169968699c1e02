#pragma once

#include <cstdint>
#include <optional>

#include "covey/core/matrix.hpp"

namespace covey {

/// How rows move between clusters.
enum class KMeansMethod {
  lloyd,     // assign all rows, then move all centres
  macqueen,  // a row joins its nearest centre, and both centres move at once
  hartigan,  // sweeps of single moves that lower the error
  exchange   // always the single move that lowers the error most
};

/// Where the centres start.
enum class Seeding {
  kmeans_plus_plus,  // greedy k-means++
  forgy,             // k random rows
  random_partition   // the means of k random groups
};

/// How `kmeans` starts, searches and stops.
struct KMeansOptions {
  KMeansMethod method = KMeansMethod::lloyd;
  std::optional<Seeding> init = {};  // k-means++ if not given
  std::optional<bool> refine = {};   // if not given: on, unless the caller chose the start
  Index n_init = 1;
  Index max_iter = 300;
  /// Stop once moving the centres to the means lowers the error by at most this share. If not
  /// given, it is 1e-6 with refinement, and else 0.
  std::optional<double> tol = {};
  Weights sample_weight = {};
  std::uint64_t seed = 0;
};

}  // namespace covey
