#pragma once

#include "covey/distance/distances.hpp"

namespace covey {

/// Writes the condensed distances among the rows of X to `out`.
template <Real T>
void pdist(MatrixView<T> X, const Metric& metric, std::span<T> out,
           const Context& context = Context{}) {
  const Distances<T> distances(X, metric, context);
  require(std::ssize(out) == pair_count(X.rows), "out must hold ", pair_count(X.rows),
          " distances, not ", out.size());
  distances.fill(distances.columns(all_rows(X.rows), context), out.data(), context);
}

template <Real T>
Buffer<T> pdist(MatrixView<T> X, const Metric& metric = {}, const Context& context = Context{}) {
  check_shape(X, "X");
  require_memory(double(pair_count(X.rows)) * sizeof(T), "the condensed distance matrix");
  Buffer<T> out(pair_count(X.rows));
  pdist(X, metric, std::span(out), context);
  return out;
}

/// Writes the distance from each row of A to each row of B to `out`, row-major.
template <Real T>
void cdist(MatrixView<T> A, MatrixView<T> B, const Metric& metric, std::span<T> out,
           const Context& context = Context{}) {
  require(A.cols == B.cols, "A has ", A.cols, " columns and B has ", B.cols);
  if (metric.kind != MetricKind::gower) check_finite(B, "B", context);
  const detail::PreparedRows<T> from(A, metric, "A", context, B), to(B, metric, "B", context, A);
  require(std::ssize(out) == A.rows * B.rows, "out must hold ", A.rows * B.rows, " distances, not ",
          out.size());
  constexpr Index height = detail::PreparedRows<T>::max_block_rows;
  constexpr Index width = 1 << 15;  // cut long rows too, so that a short A uses every thread
  const Panels<T> panels(to.view(), context);
  const Index across = ceil_div(B.rows, width), blocks = ceil_div(A.rows, height) * across;
  const double cost = double(std::min(height, A.rows) * std::min(width, B.rows)) * from.pair_cost();
  context.parallel_for(blocks, cost, [&](Index begin, Index end) {
    for (Index block = begin; block < end; ++block) {
      const Index top = block / across * height, left = block % across * width;
      const Index count = std::min(height, A.rows - top);
      Row rows[height];
      T* starts[height];
      for (Index r = 0; r < count; ++r)
        rows[r] = Row(top + r), starts[r] = &out[(top + r) * B.rows + left];
      from.measure(std::span(rows, count), panels.data(), left, std::min(B.rows, left + width),
                   false, starts, [](Row, Index c) { return std::pair(c, false); });
    }
    context.report(end, blocks);
  });
}

template <Real T>
Matrix<T> cdist(MatrixView<T> A, MatrixView<T> B, const Metric& metric = {},
                const Context& context = Context{}) {
  require_memory(double(A.rows) * double(B.rows) * sizeof(T), "the distance matrix");
  auto out = Matrix<T>::uninitialized(A.rows, B.rows);
  cdist(A, B, metric, std::span(out.values), context);
  return out;
}

}  // namespace covey
