#pragma once

#include <array>

#include "covey/core/checks.hpp"
#include "covey/hierarchy/merges.hpp"
#include "covey/kernels/kernels.hpp"

/// Monothetic analysis (Kaufman and Rousseeuw, 1990) of columns that hold 0, 1, or a negative value
/// for missing. Two columns' association is |ad - bc| in their two-by-two table.
namespace covey {

/// How a column's missing values are filled in.
struct MonaFill {
  Row donor;     // copy this column; -1 if there is none
  Row opposite;  // 1 to copy it inverted
  Row majority;  // if the donor is missing too
};

/// One yes-or-no question, asked of `size` rows at depth `step`.
struct MonaSplit {
  Row column, step, size;
  std::array<Row, 2> next;  // for each value a later split, or the complement of a label
};

/// The groups, and the rules that lead to them.
struct Mona {
  Labels labels;  // of the groups that no column can split, numbered by first row
  std::vector<MonaSplit> splits;
  std::vector<MonaFill> fills;
  Dendrogram tree;  // the last step is at height 1
};

namespace detail {

using BitColumns = Matrix<std::uint64_t>;

template <class Test>
BitColumns pack_bits(MatrixView<std::int8_t> B, std::span<const Row> rows,
                     std::span<const Row> columns, Test test) {
  BitColumns bits(std::ssize(columns), ceil_div(std::ssize(rows), 64));
  for (Index i = 0; i < std::ssize(rows); ++i)
    for (Index j = 0; j < bits.rows; ++j)
      bits.row(j)[i / 64] |= std::uint64_t{test(B.row(rows[i])[columns[j]])} << (i % 64);
  return bits;
}

/// How many bits column j of `a` shares with each column of `b`.
inline void common_bits(const BitColumns& a, Index j, const BitColumns& b,
                        std::vector<Index>& out) {
  out.resize(b.rows);
  kernels<CountKernels>().common_bits(a.row(j), b.row(0), b.rows, b.cols, out.data());
}

/// A donor is the most associated column over the rows that both have, the last on a tie. A column
/// with gaps takes a complete one if there is any, so that every gap can be filled from it.
inline std::vector<MonaFill> choose_fills(MatrixView<std::int8_t> B, const Context& context) {
  const std::vector<Row> rows = all_rows(B.rows), columns = all_rows(B.cols);
  const BitColumns ones = pack_bits(B, rows, columns, [](auto x) { return x > 0; });
  const BitColumns known = pack_bits(B, rows, columns, [](auto x) { return x >= 0; });
  const auto count = [](const BitColumns& bits, Index j) {
    return std::transform_reduce(bits.row(j), bits.row(j + 1), Index{0}, std::plus{},
                                 [](auto word) { return std::popcount(word); });
  };
  std::vector<bool> complete(B.cols);
  std::vector<Index> counts(B.cols);
  for (Index j = 0; j < B.cols; ++j) {
    counts[j] = count(ones, j);
    complete[j] = count(known, j) == B.rows && counts[j] % B.rows != 0;
  }
  const bool any_complete = std::find(complete.begin(), complete.end(), true) != complete.end();
  std::vector<MonaFill> fills(B.cols);
  context.parallel_for(B.cols, double(4 * B.cols * ones.cols), [&](Index begin, Index end) {
    std::vector<Index> both, own, other, total;
    for (Index j = begin; j < end; ++j) {
      common_bits(ones, j, ones, both);
      common_bits(ones, j, known, own);
      common_bits(known, j, ones, other);
      common_bits(known, j, known, total);
      fills[j] = {.donor = -1, .opposite = 0, .majority = 2 * own[j] > total[j]};
      const bool needs_complete = any_complete && total[j] < B.rows;
      Index best = 1;
      for (Row c = 0; c < B.cols; ++c) {
        const Index association = total[c] * both[c] - own[c] * other[c];
        if (c == j || (needs_complete && !complete[c]) || std::abs(association) < best) continue;
        best = std::abs(association);
        fills[j].donor = c;
        fills[j].opposite = association < 0;
      }
    }
  });
  return fills;
}

inline Matrix<std::int8_t> filled(MatrixView<std::int8_t> B, std::span<const MonaFill> fills) {
  Matrix<std::int8_t> out(B);
  for (Index i = 0; i < B.rows; ++i)
    for (Index j = 0; j < B.cols; ++j) {
      if (B.row(i)[j] > 1)
        fail("B has ", int(B.row(i)[j]), " at row ", i, ", column ", j,
             "; values must be 0, 1 or negative for missing");
      if (B.row(i)[j] >= 0) continue;
      const auto [donor, opposite, majority] = fills[j];
      out.row(i)[j] = std::int8_t(donor >= 0 && B.row(i)[donor] >= 0 ? B.row(i)[donor] != opposite
                                                                     : majority != 0);
    }
  return out;
}

/// The column most associated with all the others among these rows, the first on a tie; -1 if all
/// are constant. Constant columns leave `columns`.
inline Row most_central(MatrixView<std::int8_t> B, std::span<const Row> rows,
                        std::vector<Row>& columns, const Context& context) {
  const Index m = std::ssize(rows);
  std::erase_if(columns, [&](Row j) {
    return std::ranges::all_of(rows, [&](Row i) { return B.row(i)[j] == B.row(rows[0])[j]; });
  });
  if (columns.empty()) return -1;
  if (m == 2) return columns[0];
  const BitColumns ones = pack_bits(B, rows, columns, [](auto x) { return x > 0; });
  std::vector<Index> counts(ones.rows);
  std::vector<double> totals(ones.rows);
  for (Index j = 0; j < ones.rows; ++j)
    kernels<CountKernels>().common_bits(ones.row(j), ones.row(j), 1, ones.cols, &counts[j]);
  context.parallel_for(ones.rows, double(ones.rows * (ones.cols + 1)), [&](Index begin, Index end) {
    std::vector<Index> both;
    for (Index j = begin; j < end; ++j) {
      common_bits(ones, j, ones, both);
      for (Index c = 0; c < ones.rows; ++c)
        totals[j] += c == j ? 0 : double(std::abs(m * both[c] - counts[j] * counts[c]));
    }
  });
  return columns[std::ranges::max_element(totals) - totals.begin()];
}

inline Labels follow_splits(MatrixView<std::int8_t> B, std::span<const MonaSplit> splits) {
  Labels labels(B.rows);
  for (Index i = 0; i < B.rows; ++i) {
    Row at = splits.empty() ? ~0 : 0;
    while (at >= 0) at = splits[at].next[B.row(i)[splits[at].column]];
    labels[i] = ~at;
  }
  return labels;
}

}  // namespace detail

/// Splits again and again by the column that is most associated with the others, the first on a
/// tie, until no column varies within a group. Gaps are filled in first.
inline Mona mona(MatrixView<std::int8_t> B, const Context& context = Context{}) {
  detail::check_shape(B, "B");
  Mona result;
  result.fills = detail::choose_fills(B, context);
  const Matrix<std::int8_t> data = detail::filled(B, result.fills);
  struct Pending {
    std::span<Row> rows;
    std::vector<Row> columns;
    Row step, parent, side;
  };
  std::vector<Row> order = detail::all_rows(B.rows), label_at(B.rows, 0);
  detail::Merges merges;
  Row steps = 0;
  for (std::vector<Pending> stack{{.rows = order,
                                   .columns = detail::all_rows(B.cols),
                                   .step = 1,
                                   .parent = -1,
                                   .side = 0}};
       !stack.empty();) {
    auto [rows, columns, step, parent, side] = std::move(stack.back());
    stack.pop_back();
    context.report(rows.data() - order.data(), B.rows);
    const Row column = detail::most_central(data.view(), rows, columns, context),
              number = Row(result.splits.size());
    if (parent >= 0) result.splits[parent].next[side] = column < 0 ? ~rows[0] : number;
    if (column < 0) {
      label_at[rows[0]] = 1;
      for (const Row row : rows.subspan(1)) merges.push_back({.a = rows[0], .b = row, .height = 0});
      continue;
    }
    const auto zeros = std::stable_partition(rows.begin(), rows.end(),
                                             [&](Row i) { return data.row(i)[column] == 0; }) -
                       rows.begin();
    result.splits.push_back({.column = column, .step = step, .size = Row(rows.size()), .next = {}});
    merges.push_back({.a = rows[0], .b = rows[zeros], .height = double(step)});
    steps = std::max(steps, step);
    stack.push_back({.rows = rows.subspan(zeros),
                     .columns = columns,
                     .step = step + 1,
                     .parent = number,
                     .side = 1});
    stack.push_back({.rows = rows.first(zeros),
                     .columns = std::move(columns),
                     .step = step + 1,
                     .parent = number,
                     .side = 0});
  }
  std::exclusive_scan(label_at.begin(), label_at.end(), label_at.begin(), 0);
  for (MonaSplit& split : result.splits)
    for (Row& next : split.next) next = next < 0 ? ~label_at[~next] : next;
  result.labels = detail::follow_splits(data.view(), result.splits);
  for (detail::Merge& merge : merges)
    merge.height = merge.height > 0 ? steps + 1 - merge.height : 0;
  detail::sort_by_height(merges, context);
  result.tree = detail::to_dendrogram(merges);
  return result;
}

/// The group that the splits lead each new row to.
inline Labels mona_predict(MatrixView<std::int8_t> B, std::span<const MonaSplit> splits,
                           std::span<const MonaFill> fills) {
  detail::require(B.cols == std::ssize(fills), "B has ", B.cols,
                  " columns, and the rules were made for ", fills.size());
  for (const MonaFill& fill : fills) detail::require(fill.donor < B.cols, "a fill names no column");
  for (Index s = 0; s < std::ssize(splits); ++s)
    for (const Row next : splits[s].next)
      detail::require(splits[s].column >= 0 && splits[s].column < B.cols &&
                          (next < 0 || (next > s && next < std::ssize(splits))),
                      "split ", s, " is damaged");
  return detail::follow_splits(detail::filled(B, fills).view(), splits);
}

}  // namespace covey
