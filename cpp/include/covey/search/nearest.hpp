#pragma once

#include "covey/search/panels.hpp"
#include "covey/search/validate.hpp"

namespace covey {

/// Calls found(first row, count, labels, squared distances, runners-up) in parallel, for every
/// packet of rows. The runners-up are found only if asked for. It checks the rows' values while
/// they are in the cache, so what was found counts only if it returns.
template <class T, class Found>
void for_each_nearest(MatrixView<T> X, MatrixView<T> centers, bool with_runners_up,
                      const Context& context, Found found) {
  constexpr Index width = packet_width<T>;
  RunningExtent<T> extent;
  const double cost = double(X.cols + 1) * double(centers.rows + 12) / 4;
  context.parallel_for(ceil_div(X.rows, width), cost, [&](Index begin, Index end) {
    Buffer<T> packet(width * X.cols);
    T distances[width];
    Lane<T> labels[width], runners_up[width];
    for (Index first = begin * width; first < std::min(X.rows, end * width); first += width) {
      pack_panels([X](Index i) { return X.row(i); }, first, X.rows, X.cols, 2, packet.data());
      kernels<T>().nearest({{packet.data(), X.row(std::min(X.rows, first + width) - 1)},
                            centers.data,
                            centers.rows,
                            X.cols,
                            distances,
                            labels},
                           with_runners_up ? runners_up : nullptr);
      found(first, std::min(width, X.rows - first), labels, distances, runners_up);
    }
    const Index top = begin * width;
    extent.take(MatrixView(X.row(top), std::min(X.rows, end * width) - top, X.cols).flat());
  });
  check_magnitude(X, "X", finite_magnitude(X, "X", extent.value()));
}

template <class T>
void check_centers(MatrixView<T> centers, MatrixView<T> X, const char* name,
                   const Context& context) {
  check_points(centers, name, context, false);
  require(centers.cols == X.cols, name, " has ", centers.cols, " columns and X has ", X.cols);
}

/// Each row's nearest centre; of several, the first.
template <Real T>
Labels predict(MatrixView<T> X, MatrixView<T> centers, const Context& context = Context{}) {
  check_shape(X, "X");
  check_centers(centers, X, "centers", context);
  Labels labels(X.rows);
  for_each_nearest(X, centers, false, context,
                   [&](Index first, Index count, const auto* nearest, auto...) {
                     std::copy_n(nearest, count, &labels[first]);
                   });
  return labels;
}

}  // namespace covey
