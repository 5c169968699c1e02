#pragma once

#include "covey/distance/distances.hpp"

namespace covey {

/// Writes the condensed distances among the rows of X to `out`, which holds pair_count(X.rows).
/// Refuses values for which the metric is undefined or would overflow.
template <Real T>
void pdist(MatrixView<T> X, const Metric& metric, std::span<T> out,
           const Context& context = Context{}) {
  const detail::ObservedDistances<T> distances(X, metric, context);
  detail::require(std::ssize(out) == pair_count(X.rows), "out must hold ", pair_count(X.rows),
                  " distances, not ", out.size());
  distances.fill(distances.columns(detail::all_rows(X.rows), context), out.data(), context);
}

/// The same in a new buffer.
template <Real T>
Buffer<T> pdist(MatrixView<T> X, const Metric& metric = {}, const Context& context = Context{}) {
  const detail::ObservedDistances<T> distances(X, metric, context);
  return detail::condensed_matrix(distances, detail::all_rows(X.rows),
                                  "the condensed distance matrix", context);
}

/// The condensed matrix of any items, with one call for each pair.
template <Dissimilarity Items>
Buffer<double> pdist(const Items& items, const Context& context = Context{}) {
  const detail::ComputedDistances<Items> distances(items, context);
  return detail::condensed_matrix(distances, detail::all_rows(distances.size()),
                                  "the condensed distance matrix", context);
}

/// Writes the distance from each row of A to each row of B to `out`, row-major. Gower's ranges
/// span both.
template <Real T>
void cdist(MatrixView<T> A, MatrixView<T> B, const Metric& metric, std::span<T> out,
           const Context& context = Context{}) {
  detail::require(A.cols == B.cols, "A has ", A.cols, " columns and B has ", B.cols);

  // For a few queries, a pass of its own over B would take as long as the distances.
  const bool few_queries = A.rows <= 8;
  const MatrixView<T> both[] = {A, B};
  detail::PreparedRows<T> from(A, metric, "A", context, both),
      to(B, metric, "B", context, both, few_queries);
  const bool checks_late = few_queries && !to.is_copy();
  detail::RunningExtent<T> extent;
  detail::require(std::ssize(out) == A.rows * B.rows, "out must hold ", A.rows * B.rows,
                  " distances, not ", out.size());

  // A block packs its own columns: as many as stay in the cache, for enough rows to pay for that.
  constexpr Index height = 512, strip = detail::PreparedRows<T>::max_block_rows;
  const Index width =
      detail::round_up(detail::ceil_div((few_queries ? 32 : 128) * 1024 / sizeof(T), B.cols),
                       detail::Panels<T>::padding);
  const Index across = detail::ceil_div(B.rows, width),
              blocks = detail::ceil_div(A.rows, height) * across;
  const double cost =
      double((std::min(height, A.rows) + 8) * std::min(width, B.rows)) * from.pair_cost();
  context.parallel_for(blocks, cost, [&](Index begin, Index end) {
    Buffer<T> panels(std::min(width, detail::round_up(B.rows, detail::Panels<T>::padding)) *
                     B.cols);
    for (Index block = begin; block < end; ++block) {
      const Index left = block % across * width, count = std::min(width, B.rows - left);
      detail::pack_panels(
          [rows = to.view()](Index i) { return rows.row(i); }, left, B.rows, B.cols,
          detail::round_up(count, detail::Panels<T>::padding) / detail::panel_width<T>,
          panels.data());
      if (checks_late) extent.take(MatrixView(B.row(left), count, B.cols).flat());
      for (Index top = block / across * height, stop = std::min(A.rows, top + height); top < stop;
           top += strip) {
        const Index taken = std::min(strip, stop - top);
        Row rows[strip];
        T* starts[strip];
        for (Index r = 0; r < taken; ++r) {
          rows[r] = Row(top + r);
          starts[r] = &out[(top + r) * B.rows + left];
        }
        from.measure(std::span(rows, taken), panels.data(), 0, count, false, starts,
                     [=](Row, Index c) { return std::pair(left + c, false); });
      }
    }
    context.report(end, blocks);
  });
  if (checks_late) to.accept(extent.value());
  detail::check_underflow<T>(std::max(from.squared_magnitude(), to.squared_magnitude()), "A");
}

/// The same in a new matrix.
template <Real T>
Matrix<T> cdist(MatrixView<T> A, MatrixView<T> B, const Metric& metric = {},
                const Context& context = Context{}) {
  detail::require_memory(double(A.rows) * double(B.rows) * sizeof(T), "the distance matrix");
  auto out = Matrix<T>::uninitialized(A.rows, B.rows);
  cdist(A, B, metric, std::span(out.values), context);
  return out;
}

}  // namespace covey
