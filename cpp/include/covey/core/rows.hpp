#pragma once

#include "covey/core/matrix.hpp"

namespace covey::detail {

/// Rows that are stored in one type and read in another, T. Narrow rows are widened a few at a
/// time, where they are used, so they need no copy and no algorithm is compiled again for them.
template <Real T>
class Rows {
 public:
  Index rows, cols;

  template <class Stored>
  Rows(MatrixView<Stored> X)
      : rows(X.rows),
        cols(X.cols),
        bytes_(reinterpret_cast<const std::byte*>(X.data)),
        row_bytes_(X.cols * Index(sizeof(Stored))),
        widen_(std::same_as<Stored, T> ? nullptr : widen<Stored>) {}

  bool is_narrow() const { return widen_ != nullptr; }
  const std::byte* address(Index i) const { return bytes_ + i * row_bytes_; }
  Index row_bytes() const { return row_bytes_; }

  /// The values of `count` rows from row i on. Narrow ones are written to `room`.
  const T* read(Index i, T* room, Index count = 1) const {
    if (!widen_) return reinterpret_cast<const T*>(address(i));
    widen_(address(i), count * cols, room);
    return room;
  }

  /// Room for `read`. It is empty unless the rows are narrow.
  Buffer<T> room(Index count = 1) const { return Buffer<T>(widen_ ? count * cols : 0); }

 private:
  template <class Stored>
  static void widen(const std::byte* bytes, Index count, T* out) {
    const Stored* values = reinterpret_cast<const Stored*>(bytes);
    for (Index i = 0; i < count; ++i) out[i] = T(values[i]);
  }

  const std::byte* bytes_;
  Index row_bytes_;
  void (*widen_)(const std::byte*, Index, T*);
};

/// A point to subtract from every row so that sums and means keep their digits under a large
/// offset. A column is shifted only where Sterbenz's lemma makes every subtraction exact.
template <class T>
COVEY_NOINLINE std::vector<double> exact_origin(Rows<T> X) {
  Buffer<T> room = X.room();
  const T* row = X.read(0, room.data());
  std::vector<double> origin(row, row + X.cols);
  bool shifted = true;
  for (Index i = 1; i < X.rows && shifted; ++i) {
    shifted = false;
    row = X.read(i, room.data());
    for (Index j = 0; j < X.cols; ++j) {
      const double half = origin[j] / 2, twice = origin[j] * 2;
      if (row[j] < std::min(half, twice) || row[j] > std::max(half, twice)) origin[j] = 0;
      shifted |= origin[j] != 0;
    }
  }
  return origin;
}

template <Real T>
std::vector<double> exact_origin(MatrixView<T> X) {
  return exact_origin(Rows<T>(X));
}

}  // namespace covey::detail
