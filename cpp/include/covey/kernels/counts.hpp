#pragma once

#include "covey/kernels/table.hpp"

/// Whole-number work on categories.
namespace covey::detail {

struct CountKernels {
  /// scores += the sum of the rows - size_factor * sizes. Returns the first highest score's index.
  /// `count` is a whole number of cache lines.
  Index (*tally)(const Row* const* rows, Index row_count, const Row* sizes, Row size_factor,
                 Index count, Row* scores);
  /// out[i] = the number of bits set both in `bits` and in the i-th of the other bit vectors.
  void (*common_bits)(const std::uint64_t* bits, const std::uint64_t* others, Index count,
                      Index words, Index* out);
};

}  // namespace covey::detail
