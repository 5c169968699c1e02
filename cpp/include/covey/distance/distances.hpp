#pragma once

#include <optional>
#include <utility>

#include "covey/distance/condensed.hpp"
#include "covey/distance/prepare.hpp"
#include "covey/search/panels.hpp"

namespace covey {

/// The checked distances among n items: computed from observations when asked for, or read from
/// a condensed matrix. It refers to its input, which must outlive it.
template <Real T>
class Distances {
 public:
  static constexpr Index block_rows = detail::PreparedRows<T>::max_block_rows;

  Distances(MatrixView<T> X, const Metric& metric, const Context& context)
      : size_(X.rows), rows_(std::in_place, X, metric, "X", context) {
    check_underflow<T>(rows_->squared_magnitude(), "X");
  }

  Distances(std::span<const T> condensed, const Context& context)
      : size_(item_count(std::ssize(condensed))), condensed_(condensed) {
    const Extent<T> extent = check_condensed(condensed, context);
    largest_ = extent.high;
    check_overflow<T>(largest_, 1, false, "the distance matrix");
    if (extent.low >= 0) return;
    require_memory(double(condensed.size_bytes()),
                   "a copy of the distances with rounding errors set to 0");
    corrected_.resize(condensed.size());
    std::ranges::transform(condensed, corrected_.begin(), [](T x) { return std::max(x, T(0)); });
    condensed_ = corrected_;
  }

  Distances(const Distances&) = delete;

  Index size() const { return size_; }
  double pair_cost() const { return rows_ ? rows_->pair_cost() : 1; }
  /// The observations, or nothing if a matrix was given.
  const std::optional<detail::PreparedRows<T>>& observations() const { return rows_; }
  /// The largest entry of a given matrix.
  double largest() const { return largest_; }

  /// Some of the items, in any order, ready to be the columns of blocks.
  struct Columns {
    std::vector<Row> items;
    Panels<T> panels;
    Index size() const { return std::ssize(items); }
  };

  Columns columns(std::vector<Row> items, const Context& context) const {
    if (!rows_) return {std::move(items), {}};
    const MatrixView<T> X = rows_->view();
    Panels<T> panels(std::ssize(items), X.cols, [&](Index i) { return X.row(items[i]); }, context);
    return {std::move(items), std::move(panels)};
  }

  /// Distances from at most block_rows items to columns [begin, end), row-major.
  void block(std::span<const Row> rows, const Columns& columns, Index begin, Index end,
             T* out) const {
    T* starts[block_rows];
    for (Index r = 0; r < std::ssize(rows); ++r) starts[r] = out + r * (end - begin);
    if (rows_) return measure(rows, columns, begin, end, false, starts);
    for (Index c = begin; c < end; ++c)
      for (Index r = 0; r < std::ssize(rows); ++r) {
        const Index i = rows[r], j = columns.items[c];
        starts[r][c - begin] = i == j ? 0 : condensed_[pair_index(size_, i, j)];
      }
  }

  /// Writes the condensed matrix of the columns' items, which must be all items if a matrix was
  /// given.
  void fill(const Columns& columns, T* out, const Context& context) const {
    const Index n = columns.size();
    context.parallel_for(ceil_div(n, block_rows), double(block_rows * n) * pair_cost() / 2,
                         [&](Index begin, Index end) {
                           for (Index top = begin * block_rows; top < std::min(n, end * block_rows);
                                top += block_rows) {
                             const Index count = std::min(block_rows, n - top);
                             T* starts[block_rows];
                             for (Index r = 0; r < count; ++r)
                               starts[r] = out + row_start(n, top + r);
                             if (rows_)
                               measure(std::span(columns.items).subspan(top, count), columns,
                                       top + 1, n, true, starts);
                             else
                               std::copy(condensed_.data() + row_start(n, top),
                                         condensed_.data() + row_start(n, top + count), starts[0]);
                             context.report(row_start(n, top), pair_count(n) + 1);
                           }
                         });
  }

  /// Streams the upper triangle of the same matrix without storing it, in calls of
  /// visit(worker, i, first column, distances). Each worker meets a column's rows in ascending
  /// order.
  template <class Visit>
  void stream(const Columns& columns, const Context& context, Visit visit) const {
    const Index n = columns.size();
    context.parallel_for(ceil_div(n, block_rows), double(block_rows * n) * pair_cost() / 2,
                         [&](Index begin, Index end, int worker) {
                           Buffer<T> scratch(rows_ ? block_rows * std::min(n, stream_width) : 0);
                           const Index width = rows_ ? stream_width : n;
                           for (Index top = begin * block_rows; top < std::min(n, end * block_rows);
                                top += block_rows) {
                             const Index count = std::min(block_rows, n - top);
                             for (Index left = top; left < n; left += width) {
                               const Index right = std::min(n, left + width);
                               if (rows_)
                                 block(std::span(columns.items).subspan(top, count), columns, left,
                                       right, scratch.data());
                               for (Index i = top; i < std::min(top + count, right - 1); ++i) {
                                 const Index first = std::max(left, i + 1);
                                 const T* values =
                                     rows_ ? &scratch[(i - top) * (right - left) + first - left]
                                           : &condensed_[pair_index(n, i, first)];
                                 visit(worker, i, first, std::span(values, right - first));
                               }
                               context.poll();
                             }
                           }
                         });
  }

  /// Columns in a streamed block: the block should stay in the L2 cache.
  static constexpr Index stream_width = 1024;

 private:
  void measure(std::span<const Row> rows, const Columns& columns, Index begin, Index end,
               bool triangle, T* const* out) const {
    rows_->measure(rows, columns.panels.data(), begin, end, triangle, out, [&](Row row, Index c) {
      return std::pair<Index, bool>(columns.items[c], columns.items[c] == row);
    });
  }

  Index size_;
  std::optional<detail::PreparedRows<T>> rows_;
  std::span<const T> condensed_;
  Buffer<T> corrected_;  // a copy, if rounding left some distances below 0
  double largest_ = 0;
};

}  // namespace covey
