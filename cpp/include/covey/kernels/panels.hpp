#pragma once

#include "covey/core/context.hpp"
#include "covey/core/rows.hpp"
#include "covey/kernels/kernels.hpp"

namespace covey::detail {

/// Packs `panel_count` panels with the points row_at(first), row_at(first + 1) and so on. Places
/// from `end` on repeat the last point.
template <class T, class RowAt>
void pack_panels(RowAt row_at, Index first, Index end, Index dims, Index panel_count, T* out) {
  constexpr Index width = panel_width<T>;
  const auto pack = kernels<PackKernels<T>>().pack;
  for (Index p = 0; p < panel_count; ++p) {
    const T* rows[width];
    for (Index i = 0; i < width; ++i) rows[i] = row_at(std::min(first + p * width + i, end - 1));
    pack(rows, dims, out + p * width * dims);
  }
}

/// Packs the rows with the numbers row_at(first) and on into one packet. Places from `end` on
/// repeat the last row. `room` is X.room(packet_width).
template <class T, class RowAt>
void pack_packet(const Rows<T>& X, RowAt row_at, Index first, Index end, T* room, T* out) {
  const auto values_at = [&](Index place) {
    return X.read(row_at(place), X.is_narrow() ? room + (place - first) * X.cols : nullptr);
  };
  pack_panels(values_at, first, end, X.cols, packet_width<T> / panel_width<T>, out);
}

/// Points in the dimension-major form that the kernels read.
template <class T>
class Panels {
 public:
  static constexpr Index width = panel_width<T>;
  /// The kernels read up to four panels at a time.
  static constexpr Index padding = 4 * width;

  Panels() = default;

  template <class RowAt>
  Panels(Index count, Index dims, RowAt row_at, const Context& context)
      : values_(round_up(count, padding) * dims), dims_(dims) {
    context.parallel_for(round_up(count, padding) / width, double(width * dims),
                         [&](Index begin, Index end) {
                           pack_panels(row_at, begin * width, count, dims, end - begin,
                                       data() + begin * width * dims);
                         });
  }

  COVEY_NOINLINE Panels(MatrixView<T> X, const Context& context)
      : Panels(X.rows, X.cols, [X](Index i) { return X.row(i); }, context) {}

  bool empty() const { return values_.empty(); }
  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  T& at(Index i, Index j) { return values_[(i / width * dims_ + j) * width + i % width]; }

  void set(Index i, const T* point) {
    for (Index j = 0; j < dims_; ++j) at(i, j) = point[j];
  }

 private:
  Buffer<T> values_;
  Index dims_ = 0;
};

/// Squared Euclidean distances from one point to the first `count` packed ones.
template <class T>
void squared_distances(const T* point, const Panels<T>& panels, Index count, Index dims, T* out) {
  kernels<SquareKernels<T>>().sqeuclidean({.dims = dims,
                                           .rows = &point,
                                           .row_count = 1,
                                           .panels = panels.data(),
                                           .begin = 0,
                                           .end = count,
                                           .out = &out});
}

}  // namespace covey::detail
