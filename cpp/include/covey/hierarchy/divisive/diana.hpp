#pragma once

#include "covey/distance/distances.hpp"
#include "covey/hierarchy/merges.hpp"

/// Divisive analysis by splinter groups (Macnaughton-Smith et al., 1964; Kaufman and Rousseeuw,
/// 1990).
namespace covey {
namespace detail {

template <class T>
class Divider {
 public:
  Divider(const Distances<T>& distances, const Context& context)
      : distances_(distances),
        context_(context),
        n_(distances.size()),
        order_(all_rows(n_)),
        sums_(n_),
        fresh_sums_(n_) {}

  Dendrogram run() {
    sum_all_rows();
    pending_.push_back({.begin = 0, .end = n_});
    while (!pending_.empty()) {
      const Range cluster = pending_.back();
      pending_.pop_back();
      divide(cluster);
    }
    return to_dendrogram(diameters());
  }

 private:
  struct Range {
    Index begin, end;
    Index size() const { return end - begin; }
  };
  struct Split {
    Range larger, smaller;
  };
  struct Member {
    Row column, item;
    double to_all, to_splinter;
  };
  using Columns = typename Distances<T>::Columns;

  /// Sums that differ by less than this share are tied, and the first row wins.
  static constexpr double tie = 1e-12;
  /// A sum that subtraction has cut to this share of itself has lost too many digits.
  static constexpr double worn_out = 1e-3;

  /// Calls visit(row, distances) in parallel, for pieces of each row of a block of the matrix.
  template <class Visit>
  void for_each_piece(const Columns& columns, Range rows, Range range, Visit visit) {
    constexpr Index height = Distances<T>::block_rows, width = Distances<T>::stream_width;
    const double cost =
        double(std::min(height, rows.size()) * range.size()) * distances_.pair_cost();
    context_.parallel_for(ceil_div(rows.size(), height), cost, [&](Index begin, Index end) {
      Buffer<T> block(std::min(height, rows.size()) * std::min(width, range.size()));
      for (Index top = rows.begin + begin * height;
           top < std::min(rows.end, rows.begin + end * height); top += height)
        for (Index left = range.begin; left < range.end; left += width) {
          const Index count = std::min(height, rows.end - top),
                      across = std::min(width, range.end - left);
          distances_.block(std::span(columns.items).subspan(top, count), columns, left,
                           left + across, block.data());
          for (Index r = 0; r < count; ++r)
            visit(top + r, std::span<const T>(block).subspan(r * across, across));
        }
    });
  }

  void sum_all_rows() {
    for_each_piece(distances_.columns(order_, context_), {0, n_}, {0, n_},
                   [&](Index row, std::span<const T> piece) {
                     sums_[row] +=
                         std::transform_reduce(piece.begin(), piece.end(), 0.0, std::plus{},
                                               [](T x) { return double(x); });
                   });
    require(std::isfinite(std::reduce(sums_.begin(), sums_.end())),
            "the sum of the distances would overflow float64; rescale the data");
    fresh_sums_ = sums_;
  }

  /// Splits a cluster, then its larger part, and so on while that fills most of the packed columns.
  /// Peeling off a few rows at a time thus costs one row of distances for each.
  void divide(Range cluster) {
    if (cluster.size() < 2) return;
    const Columns columns = distances_.columns(
        {order_.begin() + cluster.begin, order_.begin() + cluster.end}, context_);
    std::vector<Member> members;
    for (Row c = 0; c < columns.size(); ++c)
      members.push_back({.column = c,
                         .item = columns.items[c],
                         .to_all = sums_[columns.items[c]],
                         .to_splinter = 0});
    row_.resize(columns.size());
    while (cluster.size() > 1 && 4 * cluster.size() > 3 * columns.size()) {
      std::vector<Member> other = splinter_off(members, columns);
      if (other.size() > members.size()) members.swap(other);
      const Index middle = cluster.begin + std::ssize(members);
      splits_.push_back({.larger = {cluster.begin, middle}, .smaller = {middle, cluster.end}});
      hand_down(other, middle, columns);
      hand_down(members, cluster.begin, columns);
      pending_.push_back({middle, cluster.end});
      cluster.end = middle;
      context_.report(std::ssize(splits_), n_);
    }
    pending_.push_back(cluster);
  }

  void measure_from(const Member& member, const Columns& columns) {
    context_.parallel_for(columns.size(), 4 * distances_.pair_cost(), [&](Index begin, Index end) {
      distances_.block(std::span(&member.item, 1), columns, begin, end, &row_[begin]);
    });
  }

  /// Moves the splinter group out of `rest` and returns it. Each to_all then covers its own part.
  std::vector<Member> splinter_off(std::vector<Member>& rest, const Columns& columns) {
    std::vector<Member> splinter;
    auto mover = rest.begin();
    for (auto member = rest.begin(); member != rest.end(); ++member) {
      member->to_splinter = 0;
      if (member->to_all > mover->to_all * (1 + tie)) mover = member;
    }
    while (mover != rest.end()) {
      measure_from(*mover, columns);
      splinter.push_back(*mover);
      rest.erase(mover);
      for (Member& member : splinter) member.to_splinter += row_[member.column];
      const double per_other = rest.size() > 1 ? 1 / double(rest.size() - 1) : 0;
      const double per_splinter = 1 / double(splinter.size());
      double best = 0;
      mover = rest.end();
      for (auto member = rest.begin(); member != rest.end(); ++member) {
        member->to_splinter += row_[member->column];
        const double to_rest = (member->to_all - member->to_splinter) * per_other;
        const double gain = to_rest - member->to_splinter * per_splinter;
        if (gain > best + tie * to_rest) {
          best = gain;
          mover = member;
        }
      }
    }
    for (Member& member : rest) member.to_all -= member.to_splinter;
    for (Member& member : splinter) {
      member.to_all = member.to_splinter;
      fresh_sums_[member.item] = member.to_all;
    }
    std::ranges::sort(splinter, {}, &Member::item);
    return splinter;
  }

  void hand_down(std::vector<Member>& part, Index position, const Columns& columns) {
    for (Member& member : part) {
      if (part.size() > 1 && member.to_all < worn_out * fresh_sums_[member.item]) {
        measure_from(member, columns);
        member.to_all = 0;
        for (const Member& other : part) member.to_all += row_[other.column];
        fresh_sums_[member.item] = member.to_all;
      }
      sums_[member.item] = member.to_all;
      order_[position] = member.item;
      ++position;
    }
  }

  /// A diameter is the larger of the parts' and of the longest distance across: each pair counts
  /// once.
  Merges diameters() {
    const Columns columns = distances_.columns(order_, context_);
    std::vector<double> longest(n_);  // by position; a finished cluster's diameter is at its first
    Merges merges;
    for (auto split = splits_.rbegin(); split != splits_.rend(); ++split) {
      const auto [larger, smaller] = *split;
      for_each_piece(columns, smaller, larger, [&](Index row, std::span<const T> piece) {
        longest[row] = std::max<double>(
            longest[row], kernels<ScanKernels<T>>().extent(piece.data(), std::ssize(piece)).high);
      });
      double& diameter = longest[larger.begin];
      diameter = std::max(diameter, *std::max_element(longest.begin() + smaller.begin,
                                                      longest.begin() + smaller.end));
      merges.push_back({.a = order_[larger.begin], .b = order_[smaller.begin], .height = diameter});
    }
    sort_by_height(merges, context_);
    return merges;
  }

  const Distances<T>& distances_;
  const Context& context_;
  const Index n_;
  std::vector<Row> order_;  // every cluster is a range of it
  // By item: the sum of its distances within its cluster, now and when it was last added up afresh.
  std::vector<double> sums_, fresh_sums_;
  std::vector<Range> pending_;
  std::vector<Split> splits_;
  Buffer<T> row_;
};

}  // namespace detail

/// The divisive tree of the rows of X. A node's height is its diameter. Time is quadratic and
/// memory linear.
template <Real T>
Dendrogram diana(MatrixView<T> X, const Metric& metric = {}, const Context& context = Context{}) {
  return detail::Divider<T>(detail::ObservedDistances<T>(X, metric, context), context).run();
}

/// The same from a condensed matrix or a Dissimilarity.
template <GivenDistances Input>
Dendrogram diana(const Input& distances, const Context& context = Context{}) {
  return detail::Divider(detail::distances_of(distances, context), context).run();
}

}  // namespace covey
