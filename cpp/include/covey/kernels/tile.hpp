#pragma once

#include "covey/kernels/table.hpp"

/// Distances from a few rows to many packed ones.
namespace covey::detail {

/// Distances from some rows to the packed columns [begin, end).
template <class T>
struct Tile {
  Index dims;
  const T* const* rows;
  Index row_count;
  const T* panels;
  Index begin, end;
  bool triangle = false;  // row r then starts at column begin + r
  T* const* out;          // where each row's first distance goes
  T p = 2;                // Minkowski's exponent
  const T* column_weights = nullptr;
};

template <class T>
using TileKernel = void (*)(const Tile<T>&);

/// A kernel for each formula in simd/formulas.hpp.
template <class T>
struct MetricKernels {
  TileKernel<T> euclidean, sqeuclidean, cityblock, chebyshev, minkowski, canberra, cosine, angular,
      hamming, jaccard, gower;
};

/// Apart from the others, so that k-means compiles no other metric.
template <class T>
struct SquareKernels {
  TileKernel<T> sqeuclidean;
};

}  // namespace covey::detail
