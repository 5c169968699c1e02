#pragma once

#include <utility>

#include "covey/distance/condensed.hpp"
#include "covey/distance/dissimilarity.hpp"
#include "covey/distance/prepare.hpp"
#include "covey/kernels/panels.hpp"

namespace covey::detail {

/// The checked distances among n items, in blocks. The algorithms see only this class, so they are
/// compiled once for observations, stored matrices and every function. It refers to its input,
/// which must outlive it.
template <Real T>
class Distances {
 public:
  static constexpr Index block_rows = PreparedRows<T>::max_block_rows;
  /// Columns in a streamed block: the block should stay in the L2 cache.
  static constexpr Index stream_width = 1024;

  /// Some of the items, in any order, ready to be the columns of blocks.
  struct Columns {
    std::vector<Row> items;
    Panels<T> panels;  // of observations only
    Index size() const { return std::ssize(items); }
  };

  Distances(const Distances&) = delete;

  Index size() const { return size_; }
  /// About how many nanoseconds one distance takes.
  double pair_cost() const { return pair_cost_; }
  /// Null unless the distances come from observations.
  const PreparedRows<T>* observations() const { return observations_; }
  /// Empty unless they come from a condensed matrix.
  std::span<const T> stored() const { return stored_; }
  /// The largest entry of that matrix.
  double largest() const { return largest_; }

  COVEY_NOINLINE Columns columns(std::vector<Row> items, const Context& context) const {
    if (!observations_) return {.items = std::move(items), .panels = {}};
    const MatrixView<T> X = observations_->view();
    Panels<T> panels(std::ssize(items), X.cols, [&](Index i) { return X.row(items[i]); }, context);
    return {.items = std::move(items), .panels = std::move(panels)};
  }

  /// Distances from at most block_rows items to columns [begin, end), row-major.
  COVEY_NOINLINE void block(std::span<const Row> rows, const Columns& columns, Index begin,
                            Index end, T* out) const {
    COVEY_ASSERT(std::ssize(rows) <= block_rows && end <= columns.size());
    T* starts[block_rows] = {};
    for (Index r = 0; r < std::ssize(rows); ++r) starts[r] = out + r * (end - begin);
    measure(rows, columns, begin, end, /*triangle=*/false, starts);
  }

  /// Writes the condensed matrix of the columns' items. Those of a stored matrix must be all its
  /// items, in order.
  COVEY_NOINLINE void fill(const Columns& columns, T* out, const Context& context) const {
    const Index n = columns.size();
    for_each_band(n, context, [&](Index top, Index count, int) {
      T* starts[block_rows] = {};
      for (Index r = 0; r < count; ++r) starts[r] = out + row_start(n, top + r);
      measure(std::span(columns.items).subspan(top, count), columns, top + 1, n, /*triangle=*/true,
              starts);
      context.report(row_start(n, top), pair_count(n) + 1);
    });
  }

  /// Streams the upper triangle of the same matrix without storing it, in calls of
  /// visit(worker, i, first column, distances). Each worker meets a column's rows in ascending
  /// order.
  template <class Visit>
  void stream(const Columns& columns, const Context& context, Visit visit) const {
    const Index n = columns.size(), width = stored_.empty() ? stream_width : n;
    for_each_band(n, context, [&](Index top, Index count, int worker) {
      Buffer<T> scratch(stored_.empty() ? block_rows * std::min(n, width) : 0);
      for (Index left = top; left < n; left += width) {
        const Index right = std::min(n, left + width);
        if (stored_.empty())
          block(std::span(columns.items).subspan(top, count), columns, left, right, scratch.data());
        for (Index i = top; i < std::min(top + count, right - 1); ++i) {
          const Index first = std::max(left, i + 1);
          const T* values = stored_.empty() ? &scratch[(i - top) * (right - left) + first - left]
                                            : &stored_[pair_index(n, i, first)];
          visit(worker, i, first, std::span(values, right - first));
        }
        context.poll();
      }
    });
  }

 protected:
  explicit Distances(Index size) : size_(size) {}
  ~Distances() = default;

  /// See Tile for the arguments.
  virtual void measure(std::span<const Row> rows, const Columns& columns, Index begin, Index end,
                       bool triangle, T* const* out) const = 0;

  const Index size_;
  double pair_cost_ = 1;
  const PreparedRows<T>* observations_ = nullptr;
  std::span<const T> stored_;
  double largest_ = 0;

 private:
  template <class Visit>
  void for_each_band(Index n, const Context& context, Visit visit) const {
    const double cost = double(block_rows * n) * pair_cost_ / 2;
    context.parallel_for(ceil_div(n, block_rows), cost, [&](Index begin, Index end, int worker) {
      for (Index top = begin * block_rows; top < std::min(n, end * block_rows); top += block_rows)
        visit(top, std::min(block_rows, n - top), worker);
    });
  }
};

/// Computed from observations under a metric.
template <Real T>
class ObservedDistances final : public Distances<T> {
 public:
  COVEY_NOINLINE ObservedDistances(MatrixView<T> X, const Metric& metric, const Context& context)
      : Distances<T>(X.rows), rows_(X, metric, "X", context) {
    check_underflow<T>(rows_.squared_magnitude(), "X");
    this->observations_ = &rows_;
    this->pair_cost_ = rows_.pair_cost();
  }

 private:
  void measure(std::span<const Row> rows, const typename Distances<T>::Columns& columns,
               Index begin, Index end, bool triangle, T* const* out) const override {
    rows_.measure(rows, columns.panels.data(), begin, end, triangle, out, [&](Row row, Index c) {
      return std::pair<Index, bool>(columns.items[c], columns.items[c] == row);
    });
  }

  PreparedRows<T> rows_;
};

/// Read from a condensed matrix.
template <Real T>
class StoredDistances final : public Distances<T> {
 public:
  COVEY_NOINLINE StoredDistances(std::span<const T> condensed, const Context& context)
      : Distances<T>(item_count(std::ssize(condensed))) {
    const Extent<T> extent = check_condensed(condensed, context);
    check_overflow<T>(extent.high, 1, false, "the distance matrix");
    this->largest_ = extent.high;
    this->stored_ = condensed;
    if (extent.low >= 0) return;
    require_memory(double(condensed.size_bytes()),
                   "a copy of the distances with rounding errors set to 0");
    corrected_.resize(condensed.size());
    std::ranges::transform(condensed, corrected_.begin(), [](T x) { return std::max(x, T(0)); });
    this->stored_ = corrected_;
  }

 private:
  void measure(std::span<const Row> rows, const typename Distances<T>::Columns& columns,
               Index begin, Index end, bool triangle, T* const* out) const override {
    const T* matrix = this->stored_.data();
    const Index n = this->size_, count = std::ssize(rows);
    if (triangle) {
      COVEY_ASSERT(columns.size() == n && rows.back() - rows.front() == count - 1);
      std::copy(matrix + row_start(n, rows[0]), matrix + row_start(n, rows[0] + count), out[0]);
      return;
    }
    for (Index c = begin; c < end; ++c)
      for (Index r = 0; r < count; ++r) {
        const Index i = rows[r], j = columns.items[c];
        out[r][c - begin] = i == j ? 0 : matrix[pair_index(n, i, j)];
      }
  }

  Buffer<T> corrected_;  // a copy, if rounding left some distances below 0
};

/// Asked of a Dissimilarity, a pair at a time.
template <Dissimilarity Items>
class ComputedDistances final : public Distances<double> {
 public:
  ComputedDistances(const Items& items, const Context& context)
      : Distances<double>(Index(items.size())), items_(items), context_(context) {
    require(size_ >= 1 && size_ <= max_rows, "the number of items must be from 1 to ", max_rows,
            ", not ", size_);
    pair_cost_ = 100;  // a guess, on the side that shares the work among threads
  }

 private:
  void measure(std::span<const Row> rows, const Columns& columns, Index begin, Index end,
               bool triangle, double* const* out) const override {
    for (Index r = 0; r < std::ssize(rows); ++r) {
      const Index first = begin + (triangle ? r : 0);
      for (Index c = first; c < end; ++c) {
        out[r][c - first] =
            checked(std::min(rows[r], columns.items[c]), std::max(rows[r], columns.items[c]));
        if (c % 64 == 63) context_.poll();
      }
    }
  }

  double checked(Index i, Index j) const {
    const double value = i == j ? 0 : double(items_(i, j));
    // The bound leaves room for the update rules to add two of them.
    require(value >= 0 && value <= std::numeric_limits<double>::max() / 2,
            "the dissimilarity of items ", i, " and ", j, " is ", value,
            "; it must be finite and non-negative");
    return value;
  }

  const Items& items_;
  const Context& context_;
};

template <GivenDistances Input>
auto distances_of(const Input& input, const Context& context) {
  if constexpr (Dissimilarity<Input>)
    return ComputedDistances<Input>(input, context);
  else
    return StoredDistances(span_of(input), context);
}

/// The condensed matrix of some of the items.
template <class T>
COVEY_NOINLINE Buffer<T> condensed_matrix(const Distances<T>& distances, std::vector<Row> items,
                                          const char* what, const Context& context) {
  const Index pairs = pair_count(std::ssize(items));
  require_memory(double(pairs) * sizeof(T), what);
  Buffer<T> matrix(pairs);
  distances.fill(distances.columns(std::move(items), context), matrix.data(), context);
  return matrix;
}

}  // namespace covey::detail
