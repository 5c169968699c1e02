#pragma once

#include "covey/kernels/extent.hpp"
#include "covey/kernels/kernels.hpp"
#include "covey/kernels/panels.hpp"

/// The nearest of a few points to each of many rows, by measuring them all.
namespace covey {
namespace detail {

/// What a packet of rows found.
template <class T>
struct NearestOfPacket {
  Index first_row, count;
  const Lane<T>* labels;
  const T* squares;
  const Lane<T>* runners_up;  // only if they were asked for
};

/// Calls found(NearestOfPacket) in parallel, for every packet of rows. It checks the rows' values
/// while they are in the cache, so what was found counts only if it returns.
template <class T, class Stored, class Found>
void for_each_nearest(MatrixView<Stored> X, MatrixView<T> centers, bool with_runners_up,
                      const Context& context, Found found) {
  constexpr Index width = packet_width<T>;
  const Rows<T> rows(X);
  RunningExtent<T> extent;
  const double cost = double(X.cols + 1) * double(centers.rows + 12) / 4;
  context.parallel_for(ceil_div(X.rows, width), cost, [&](Index begin, Index end) {
    Buffer<T> packet(width * X.cols), room = rows.room(width);
    T squares[width];
    Lane<T> labels[width], runners_up[width];
    const Index top = begin * width, bottom = std::min(X.rows, end * width);
    for (Index first = top; first < bottom; first += width) {
      const Index count = std::min(width, bottom - first);
      pack_packet(rows, std::identity{}, first, X.rows, room.data(), packet.data());
      const Assignment<T> job{
          .packet = {.values = packet.data(), .trail = X.row(first + count - 1)},
          .centers = centers.data,
          .k = centers.rows,
          .dims = X.cols,
          .distances = squares,
          .labels = labels};
      kernels<NearestKernels<T>>().nearest(job, with_runners_up ? runners_up : nullptr);
      found(NearestOfPacket<T>{.first_row = first,
                               .count = count,
                               .labels = labels,
                               .squares = squares,
                               .runners_up = runners_up});
    }
    if constexpr (Real<Stored>) extent.take(MatrixView(X.row(top), bottom - top, X.cols).flat());
  });
  if constexpr (Real<Stored>)
    check_magnitude<T>(X.rows, X.cols, "X", finite_magnitude(X, "X", extent.value()));
}

template <class T>
void check_centers(MatrixView<T> centers, Index columns, const char* name, const Context& context) {
  check_points(centers, name, context, /*fitting=*/false);
  require(centers.cols == columns, name, " has ", centers.cols, " columns and X has ", columns);
}

}  // namespace detail

/// Each row's nearest centre; of several, the first. X is of the centres' type, or of integers of
/// up to 16 bits, which are read as they are.
template <class Stored, Real T>
  requires std::same_as<Stored, T> || (std::integral<Stored> && sizeof(Stored) <= 2)
Labels predict(MatrixView<Stored> X, MatrixView<T> centers, const Context& context = Context{}) {
  detail::check_shape(X, "X");
  detail::check_centers(centers, X.cols, "centers", context);
  Labels labels(X.rows);
  detail::for_each_nearest(X, centers, /*with_runners_up=*/false, context,
                           [&](const detail::NearestOfPacket<T>& found) {
                             std::copy_n(found.labels, found.count, &labels[found.first_row]);
                           });
  return labels;
}

}  // namespace covey
