#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "covey/core/context.hpp"
#include "covey/core/random.hpp"

namespace covey::detail {

/// For each row, the first row with the same values. NaN equals NaN here.
template <class T, class RowAt>
COVEY_NOINLINE Buffer<Row> first_occurrences(Index rows, Index cols, RowAt row_at,
                                             const Context& context) {
  // Adding zero makes -0 and 0 one value.
  const auto bits = [](T value) { return std::bit_cast<std::uint64_t>(double(value) + 0.0); };
  Buffer<std::uint32_t> hashes(rows);
  context.parallel_for(rows, 2.0 * double(cols), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      std::uint64_t hash = 0;
      for (Index j = 0; j < cols; ++j) hash = std::rotl(hash, 7) + scramble(bits(row_at(i)[j]) + j);
      hashes[i] = std::uint32_t(scramble(hash));
    }
  });
  const std::size_t mask = std::bit_ceil(std::size_t(2 * rows)) - 1;
  Buffer<Row> table(mask + 1, -1), first(rows);
  for (Row i = 0; i < rows; ++i) {
    if (i % 65536 == 0) context.poll();
    if (i + 16 < rows) prefetch(&table[hashes[i + 16] & mask]);
    const auto same = [&](Row other) {
      return hashes[other] == hashes[i] && std::equal(row_at(i), row_at(i) + cols, row_at(other),
                                                      [&](T a, T b) { return bits(a) == bits(b); });
    };
    std::size_t place = hashes[i] & mask;
    while (table[place] >= 0 && !same(table[place])) place = (place + 1) & mask;
    if (table[place] < 0) table[place] = i;
    first[i] = table[place];
  }
  return first;
}

template <class T>
Buffer<Row> first_occurrences(MatrixView<T> X, const Context& context) {
  return first_occurrences<T>(X.rows, X.cols, [X](Index i) { return X.row(i); }, context);
}

}  // namespace covey::detail
