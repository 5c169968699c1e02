#pragma once

#include "covey/kernels/simd/formulas.hpp"
#include "covey/kernels/simd/vector.hpp"
#include "covey/kernels/tile.hpp"

/// The register-tiled distance kernel: rows are broadcast against vectors of packed columns.
namespace covey::detail::simd {

/// Stores those of one row's distances to a vector of columns that the tile asks for.
template <class T, class A>
XSIMD_INLINE void store_at_edge(const Tile<T>& tile, const T* distances, Index row, Index column,
                                Index end) {
  constexpr Index lanes = Vector<T, A>::size;
  const Index first = tile.begin + (tile.triangle ? row : 0);
  if (column >= first && column + lanes <= end)
    return load<A>(distances).store_unaligned(tile.out[row] + (column - first));
  for (Index c = column < first ? first : column; c < lesser<A>(end, column + lanes); ++c)
    tile.out[row][c - first] = distances[c - column];
}

/// Keeps the sums of Rows x Vectors in registers while it runs through the coordinates.
template <class F, int Rows, int Vectors, class T, class A>
COVEY_NOINLINE void tile_rows(const Tile<T>& tile, Index row, Index begin, Index end) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size, strip = Vectors * lanes, width = panel_width<T>;
  // float32 sums restart this often, which keeps long rows accurate to rounding.
  constexpr bool in_runs = F::additive && sizeof(T) == 4;
  const Index dims = tile.dims, run = in_runs ? 256 : dims;
  const Index skew = tile.triangle ? 1 : 0, start = tile.begin + skew * row;
  const T* rows[Rows];
  COVEY_UNROLL
  for (int r = 0; r < Rows; ++r) rows[r] = tile.rows[row + r];

  for (Index column = (begin < start ? start : begin) / strip * strip; column < end;
       column += strip) {
    const T* columns[Vectors];
    COVEY_UNROLL
    for (int v = 0; v < Vectors; ++v)
      columns[v] = packed_point<A>(tile.panels, dims, column + v * lanes);
    Sums<V> totals[Rows][Vectors];
    Index j = 0;
    do {
      Sums<V> sums[Rows][Vectors];
      const Index stop = lesser<A>(dims, j + run);
      do {
        V y[Vectors];
        COVEY_UNROLL
        for (int v = 0; v < Vectors; ++v) y[v] = load<A>(columns[v] + j * width);
        COVEY_UNROLL
        for (int r = 0; r < Rows; ++r) {
          const V x(rows[r][j]);
          COVEY_UNROLL
          for (int v = 0; v < Vectors; ++v) F::add(sums[r][v], x, y[v], tile, j);
        }
      } while (++j < stop);
      COVEY_UNROLL
      for (int r = 0; r < Rows; ++r) {
        COVEY_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          totals[r][v].first += sums[r][v].first;
          totals[r][v].second += sums[r][v].second;
        }
      }
    } while (in_runs && j < dims);

    const bool is_inside = column >= start + skew * Rows && column + strip <= end;
    if (is_inside) {
      COVEY_UNROLL
      for (int r = 0; r < Rows; ++r) {
        T* const out = tile.out[row + r] + (column - start - skew * r);
        COVEY_UNROLL
        for (int v = 0; v < Vectors; ++v)
          F::finish(totals[r][v], tile).store_unaligned(out + v * lanes);
      }
    } else {
      Sums<V> at_edge[Rows * Vectors];  // in memory, so that one copy of the loop below serves all
      COVEY_UNROLL
      for (int i = 0; i < Rows * Vectors; ++i) at_edge[i] = totals[i / Vectors][i % Vectors];
      for (int v = 0; v < Vectors && column + v * lanes < end; ++v)
        for (int r = 0; r < Rows && column + (v + 1) * lanes > start + skew * r; ++r) {
          T distances[lanes];
          F::finish(at_edge[r * Vectors + v], tile).store_unaligned(distances);
          store_at_edge<T, A>(tile, distances, row + r, column + v * lanes, end);
        }
    }
  }
}

template <template <class> class Metric, class T, class A>
void tile_metric(const Tile<T>& tile) {
  using F = Metric<Vector<T, A>>;
  constexpr int vectors = has_32_registers<A> && F::light ? 4 : 2;
  constexpr int rows = F::light || has_32_registers<A> ? 4 : 2;
  // The columns that all rows meet before any moves on: they should stay in the L2 cache.
  constexpr Index cached_bytes = 192 * 1024;
  const Index step = (cached_bytes / Index(sizeof(T)) / tile.dims / 64 + 1) * 64;
  for (Index begin = tile.begin / step * step; begin < tile.end; begin += step) {
    const Index end = lesser<A>(tile.end, begin + step);
    Index row = 0;
    for (; row + rows <= tile.row_count; row += rows) {
      if (F::light && end <= Index(Vector<T, A>::size))
        tile_rows<F, rows, 1, T, A>(tile, row, begin, end);
      else
        tile_rows<F, rows, vectors, T, A>(tile, row, begin, end);
    }
    for (; row < tile.row_count; ++row) tile_rows<F, 1, vectors, T, A>(tile, row, begin, end);
  }
}

template <class T, class A>
inline constexpr SquareKernels<T> table<SquareKernels<T>, A>{
    .sqeuclidean = tile_metric<SquaredEuclidean, T, A>};

template <class T, class A>
inline constexpr MetricKernels<T> table<MetricKernels<T>, A>{
    .euclidean = tile_metric<Euclidean, T, A>,
    .sqeuclidean = tile_metric<SquaredEuclidean, T, A>,
    .cityblock = tile_metric<CityBlock, T, A>,
    .chebyshev = tile_metric<Chebyshev, T, A>,
    .minkowski = tile_metric<Minkowski, T, A>,
    .canberra = tile_metric<Canberra, T, A>,
    .cosine = tile_metric<Cosine, T, A>,
    .angular = tile_metric<Angular, T, A>,
    .hamming = tile_metric<Hamming, T, A>,
    .jaccard = tile_metric<Jaccard, T, A>,
    .gower = tile_metric<Gower, T, A>,
};

}  // namespace covey::detail::simd
