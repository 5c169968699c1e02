#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "covey/core/context.hpp"
#include "covey/core/random.hpp"

namespace covey {

/// For each row, the first row with the same values. NaN equals NaN here.
template <class T>
Buffer<Row> first_occurrences(MatrixView<T> X, const Context& context) {
  const auto bits = [](T value) { return std::bit_cast<std::uint64_t>(double(value) + 0.0); };
  Buffer<std::uint32_t> hashes(X.rows);
  context.parallel_for(X.rows, 2.0 * double(X.cols), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      std::uint64_t hash = 0;
      for (Index j = 0; j < X.cols; ++j)
        hash = std::rotl(hash, 7) + scramble(bits(X.row(i)[j]) + j);
      hashes[i] = std::uint32_t(scramble(hash));
    }
  });
  const std::size_t mask = std::bit_ceil(std::size_t(2 * X.rows)) - 1;
  Buffer<Row> table(mask + 1, -1), first(X.rows);
  for (Row i = 0; i < X.rows; ++i) {
    if (i % 65536 == 0) context.poll();
    if (i + 16 < X.rows) prefetch(&table[hashes[i + 16] & mask]);
    const auto same = [&](Row other) {
      return hashes[other] == hashes[i] && std::equal(X.row(i), X.row(i + 1), X.row(other),
                                                      [&](T a, T b) { return bits(a) == bits(b); });
    };
    std::size_t place = hashes[i] & mask;
    while (table[place] >= 0 && !same(table[place])) place = (place + 1) & mask;
    if (table[place] < 0) table[place] = i;
    first[i] = table[place];
  }
  return first;
}

}  // namespace covey
