#pragma once

#include "covey/distance/formulas.hpp"
#include "covey/search/simd/vector.hpp"

/// The register-tiled distance kernel: rows are broadcast against vectors of packed columns.
namespace covey::simd {

/// xsimd's own goes through memory at 512 bits.
template <class T, class A, std::size_t Side>
XSIMD_INLINE void transpose(Vector<T, A> (&block)[Side]) {
  if constexpr (std::is_base_of_v<xsimd::avx512f, A>) {
    COVEY_UNROLL
    for (int round = 0; round < (Side == 16 ? 4 : 3); ++round) {
      Vector<T, A> next[Side];
      COVEY_UNROLL
      for (std::size_t i = 0; i < Side / 2; ++i) {
        next[i] = unzip<0>(block[2 * i], block[2 * i + 1]);
        next[i + Side / 2] = unzip<1>(block[2 * i], block[2 * i + 1]);
      }
      COVEY_UNROLL
      for (std::size_t i = 0; i < Side; ++i) block[i] = next[i];
    }
  } else {
    xsimd::transpose(block, block + Side);
  }
}

/// Packs in square blocks as wide as a vector of B. There must be that many dimensions.
template <class B, class T, class A>
XSIMD_INLINE void pack_blocks(const T* const* rows, Index dims, T* panel) {
  constexpr Index side = Vector<T, B>::size, width = panel_width<T>;
  for (Index next = 0; next < dims; next += side) {
    const Index j = lesser<A>(next, dims - side);
    for (Index i = 0; i < width; i += side) {
      Vector<T, B> block[side];
      COVEY_UNROLL
      for (Index r = 0; r < side; ++r) {
        read_ahead<A>(rows[i + r], j);
        block[r] = load<B>(rows[i + r] + j);
      }
      transpose(block);
      COVEY_UNROLL
      for (Index r = 0; r < side; ++r) block[r].store_unaligned(panel + (j + r) * width + i);
    }
  }
}

/// Transposes panel_width rows into a panel.
template <class T, class A>
void pack(const T* const* rows, Index dims, T* panel) {
  using Narrow = std::conditional_t<std::is_base_of_v<xsimd::avx512f, A>, xsimd::avx2, A>;
  if (dims >= Index(Vector<T, A>::size)) return pack_blocks<A, T, A>(rows, dims, panel);
  if (dims >= Index(Vector<T, Narrow>::size)) return pack_blocks<Narrow, T, A>(rows, dims, panel);
  for (Index j = 0; j < dims; ++j) {
    COVEY_UNROLL
    for (Index i = 0; i < panel_width<T>; ++i) panel[j * panel_width<T> + i] = rows[i][j];
  }
}

/// Stores the lanes of `values` that fall inside [first, end); `out` stands for column `first`.
template <class T, class A>
void store_clipped(Vector<T, A> values, Index column, Index first, Index end, T* out) {
  T lanes[Vector<T, A>::size];
  values.store_unaligned(lanes);
  const Index stop = lesser<A>(end, column + Index(Vector<T, A>::size));
  for (Index c = column < first ? first : column; c < stop; ++c) out[c - first] = lanes[c - column];
}

template <class F, int Rows, int Vectors, class T, class A>
void tile_rows(const Tile<T>& tile, Index row, Index begin, Index end) {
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

    const bool inside = column >= start + skew * Rows && column + strip <= end;
    COVEY_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const Index first = start + skew * r;
      T* const out = tile.out[row + r];
      COVEY_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const V distances = F::finish(totals[r][v], tile);
        const Index at = column + v * lanes;
        if (inside || (at >= first && at + lanes <= end))
          distances.store_unaligned(out + (at - first));
        else
          store_clipped(distances, at, first, end, out);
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
      if (end <= Index(Vector<T, A>::size))
        tile_rows<F, rows, 1, T, A>(tile, row, begin, end);
      else
        tile_rows<F, rows, vectors, T, A>(tile, row, begin, end);
    }
    for (; row < tile.row_count; ++row) tile_rows<F, 1, vectors, T, A>(tile, row, begin, end);
  }
}

template <class T, class A>
void tile(const Tile<T>& job) {
  switch (job.kind) {
    case MetricKind::euclidean:
      return tile_metric<Euclidean, T, A>(job);
    case MetricKind::sqeuclidean:
      return tile_metric<SquaredEuclidean, T, A>(job);
    case MetricKind::cityblock:
      return tile_metric<CityBlock, T, A>(job);
    case MetricKind::chebyshev:
      return tile_metric<Chebyshev, T, A>(job);
    case MetricKind::minkowski:
      return tile_metric<Minkowski, T, A>(job);
    case MetricKind::canberra:
      return tile_metric<Canberra, T, A>(job);
    case MetricKind::cosine:
    case MetricKind::correlation:
      return tile_metric<Cosine, T, A>(job);
    case MetricKind::angular:
      return tile_metric<Angular, T, A>(job);
    case MetricKind::hamming:
      return tile_metric<Hamming, T, A>(job);
    case MetricKind::jaccard:
      return tile_metric<Jaccard, T, A>(job);
    case MetricKind::gower:
      return tile_metric<Gower, T, A>(job);
  }
}

/// Adds each row's outer product with itself to the first `width` columns of the lower triangle of
/// `sum`. The rows of both are padded to `stride`, a whole number of packets.
template <class T, class A>
void add_outer_products(const T* rows, Index count, Index dims, Index width, Index stride, T* sum) {
  using V = Vector<T, A>;
  constexpr Index lanes = V::size, height = has_32_registers<A> ? 8 : 4;
  for (Index k = 0; k < width; k += 2 * lanes)
    for (Index j = k; j < dims; j += height) {
      const auto place = [&](Index r, Index v) { return sum + (j + r) * stride + k + v * lanes; };
      V sums[height][2];
      COVEY_UNROLL
      for (Index r = 0; r < height; ++r)
        sums[r][0] = load<A>(place(r, 0)), sums[r][1] = load<A>(place(r, 1));
      for (const T* row = rows; row < rows + count * stride; row += stride) {
        const V low = load<A>(row + k), high = load<A>(row + k + lanes);
        COVEY_UNROLL
        for (Index r = 0; r < height; ++r) {
          sums[r][0] = xsimd::fma(V(row[j + r]), low, sums[r][0]);
          sums[r][1] = xsimd::fma(V(row[j + r]), high, sums[r][1]);
        }
      }
      COVEY_UNROLL
      for (Index r = 0; r < height; ++r)
        sums[r][0].store_unaligned(place(r, 0)), sums[r][1].store_unaligned(place(r, 1));
    }
}

}  // namespace covey::simd
