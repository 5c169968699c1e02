#pragma once

#include "covey/kernels/simd/xsimd.hpp"
#include "covey/kernels/table.hpp"

/// One struct per metric: `add` takes in one coordinate of a vector of pairs, and `finish` turns
/// the running sums into distances. Each is symmetric in x and y to the bit. The rows have been
/// through distance/prepare.hpp.
namespace covey::detail::simd {

template <class V>
struct Sums {
  V first = V(0), second = V(0);
};

template <class V>
struct Formula {
  using T = typename V::value_type;
  /// Whether the sums over two runs of coordinates may simply be added.
  static constexpr bool additive = true;
  /// Whether it leaves enough registers for a full tile.
  static constexpr bool light = true;
  static V finish(const Sums<V>& sums, const auto&) { return sums.first; }
};

#define COVEY_ADD_COORDINATE                                                               \
  static XSIMD_INLINE void add(Sums<V>& sums, V x, V y, [[maybe_unused]] const auto& tile, \
                               [[maybe_unused]] Index column)

template <class V>
struct SquaredEuclidean : Formula<V> {
  COVEY_ADD_COORDINATE { sums.first = xsimd::fma(x - y, x - y, sums.first); }
};

template <class V>
struct Euclidean : SquaredEuclidean<V> {
  static V finish(const Sums<V>& sums, const auto&) { return xsimd::sqrt(sums.first); }
};

/// On unit vectors 1 - cos is half the squared distance, which does not cancel.
template <class V>
struct Cosine : SquaredEuclidean<V> {
  static V finish(const Sums<V>& sums, const auto&) {
    return xsimd::min(sums.first * V(0.5), V(2));
  }
};

/// Kahan's angle between unit vectors, accurate near 0 and near pi.
template <class V>
struct Angular : Formula<V> {
  static constexpr bool light = false;
  COVEY_ADD_COORDINATE {
    sums.first = xsimd::fma(x - y, x - y, sums.first);
    sums.second = xsimd::fma(x + y, x + y, sums.second);
  }
  static V finish(const Sums<V>& sums, const auto&) {
    return V(2) * xsimd::atan(xsimd::sqrt(sums.first / sums.second));
  }
};

template <class V>
struct CityBlock : Formula<V> {
  COVEY_ADD_COORDINATE { sums.first += xsimd::abs(x - y); }
};

template <class V>
struct Chebyshev : Formula<V> {
  static constexpr bool additive = false;
  COVEY_ADD_COORDINATE { sums.first = xsimd::max(sums.first, xsimd::abs(x - y)); }
};

/// Sums powers relative to the largest difference so far, so that no p overflows or underflows.
template <class V>
struct Minkowski : Formula<V> {
  using T = typename V::value_type;
  static constexpr bool additive = false, light = false;

  /// Small whole exponents go by squaring, which is quicker and more exact.
  static V by_logarithm(V base, T exponent) { return xsimd::exp(V(exponent) * xsimd::log(base)); }
  static XSIMD_INLINE V power(V base, T exponent) {
    if (exponent > 64 || T(int(exponent)) != exponent) return by_logarithm(base, exponent);
    V result(1);
    for (int left = int(exponent); left > 0; left /= 2) {
      if (left % 2) result *= base;
      base *= base;
    }
    return result;
  }
  COVEY_ADD_COORDINATE {
    const V gap = xsimd::abs(x - y), largest = xsimd::max(gap, sums.second);
    const V term =
        power(xsimd::min(gap, sums.second) / xsimd::select(largest == V(0), V(1), largest), tile.p);
    sums.first =
        xsimd::select(gap > sums.second, xsimd::fma(sums.first, term, V(1)), sums.first + term);
    sums.second = largest;
  }
  static V finish(const Sums<V>& sums, const auto& tile) {
    return sums.second * power(sums.first, 1 / tile.p);
  }
};

template <class V>
struct Canberra : Formula<V> {
  static constexpr bool light = false;
  COVEY_ADD_COORDINATE {
    const V scale = xsimd::abs(x) + xsimd::abs(y);
    sums.first += xsimd::abs(x - y) / xsimd::select(scale == V(0), V(1), scale);
  }
};

template <class V>
struct Hamming : Formula<V> {
  using T = typename V::value_type;
  COVEY_ADD_COORDINATE { sums.first = xsimd::select(x == y, sums.first, sums.first + V(1)); }
  static V finish(const Sums<V>& sums, const auto& tile) { return sums.first / V(T(tile.dims)); }
};

template <class V>
struct Jaccard : Formula<V> {
  static constexpr bool light = false;
  COVEY_ADD_COORDINATE {
    sums.first = xsimd::fma(x - y, x - y, sums.first);
    sums.second += xsimd::max(x, y);
  }
  static V finish(const Sums<V>& sums, const auto&) {
    return sums.first / xsimd::max(sums.second, V(1));
  }
};

/// Every kind of column is coded so that min(|x - y|, 1) is its term, and NaN means no vote.
/// A pair with no vote at all comes out as NaN.
template <class V>
struct Gower : Formula<V> {
  static constexpr bool light = false;
  COVEY_ADD_COORDINATE {
    const V gap = xsimd::abs(x - y);
    const V weight = xsimd::select(xsimd::isnan(gap), V(0), V(tile.column_weights[column]));
    sums.first = xsimd::fma(weight, xsimd::select(gap < V(1), gap, V(1)), sums.first);
    sums.second += weight;
  }
  static V finish(const Sums<V>& sums, const auto&) { return sums.first / sums.second; }
};

#undef COVEY_ADD_COORDINATE

}  // namespace covey::detail::simd
