#pragma once

#include "covey/core/reduction.hpp"
#include "covey/neighbors/split.hpp"
#include "covey/partition/assign/bounds.hpp"
#include "covey/partition/assign/packets.hpp"
#include "covey/partition/source.hpp"

namespace covey::detail {

/// Finds each row's nearest centre, a packet at a time: against all centres, or against the
/// candidates that the bounds and the screen leave. The labels are the same either way.
template <class T, class Screen>
class Labeller {
 public:
  /// One thread's working memory.
  struct Scratch {
    typename Bounds<T>::Scratch bounds;
    typename Screen::Scratch screen = {};
  };

  Labeller(Packets<T>& packets, const Context& context)
      : packets_(packets),
        context_(context),
        distances_(packets.size() * width),
        labels_(packets.size() * width),
        errors_(packets.size()) {}

  /// Opens a pass that measures everything.
  void follow_without_bounds(MatrixView<T> centers) {
    uses_bounds_ = false;
    bounds_.forget();
    centers_ = Matrix<T>(centers);
  }

  /// Opens a pass with bounds. Returns whether earlier ones carry over.
  bool follow_with_bounds(MatrixView<T> centers) {
    uses_bounds_ = true;
    const bool carry_over = bounds_.move(centers_.view(), centers, packets_.size());
    screen_.follow(centers);
    centers_ = Matrix<T>(centers);
    return carry_over;
  }

  COVEY_NOINLINE Scratch scratch() const {
    return {.bounds = uses_bounds_ ? bounds_.scratch() : typename Bounds<T>::Scratch{}};
  }

  /// Brings a packet's labels up to date. Returns how many centres it measured; if none, it did not
  /// read the packet.
  Index label(Index packet, typename Packets<T>::Scratch& rows, Scratch& scratch) {
    Index measured = centers_.rows;
    if (uses_bounds_) {
      const PacketBounds<T> bounds = bounds_.of(packet, scratch.bounds);
      const Index candidates = bounds_.find_candidates(bounds);
      if (candidates == 0) return 0;
      measured = screen_.reassign(job(packet, rows), bounds, candidates, scratch.screen);
    } else {
      kernels<AssignKernels<T>>().nearest(job(packet, rows));
    }
    errors_[packet] = packets_.sum(packet, distances_.data());
    return measured;
  }

  /// Of the last pass, by place.
  const Lane<T>* labels() const { return labels_.data(); }
  const T* squares() const { return distances_.data(); }
  double error() const { return std::reduce(errors_.begin(), errors_.end()); }

  /// Sorts the rows by cell, so that a packet's rows have the same few rivals to their own centre.
  COVEY_NOINLINE void sort_by_cell() {
    const Index k = centers_.rows, n = packets_.rows();
    std::vector<Row> sizes(k), next(k);
    for (Index place = 0; place < n; ++place) ++sizes[labels_[place]];
    // Where packets span several cells, those should be near each other.
    const bool large_cells = packets_.size() > 16 * k;
    Row start = 0;
    for (const Row cell :
         large_cells ? all_rows(k) : near_ones_together(centers_.view(), context_)) {
      next[cell] = start;
      start += sizes[cell];
    }
    Buffer<Row> order(n);
    for (Index place = 0; place < n; ++place) {
      Row& free = next[labels_[place]];
      order[free] = Row(packets_.row_at(place));
      ++free;
    }
    for (Row cell = 0; cell < k; ++cell)
      std::fill_n(&labels_[next[cell] - sizes[cell]], sizes[cell], cell);
    packets_.reorder(std::move(order));
    bounds_.forget();
  }

  COVEY_NOINLINE Survey<T> survey() const {
    struct Cell {
      double error = 0, reach = -1;
      Index place = 0;
    };
    const Index k = centers_.rows, n = packets_.rows();
    const auto fold = [&](std::vector<Cell>& cells, Index begin, Index end) {
      for (Index place = begin * width; place < std::min(n, end * width); ++place) {
        Cell& cell = cells[labels_[place]];
        const double weight = packets_.weight_at(place);
        cell.error += weight * distances_[place];
        if (distances_[place] > cell.reach && weight > 0) {
          cell.reach = distances_[place];
          cell.place = place;
        }
      }
    };
    Survey<T> survey{.errors = std::vector<double>(k),
                     .farthest = Matrix<T>(centers_.view()),
                     .reach = std::vector<double>(k)};
    auto rows = packets_.scratch();
    const auto join = [&](const std::vector<Cell>& cells) {
      for (Index c = 0; c < k; ++c) {
        survey.errors[c] += cells[c].error;
        if (cells[c].reach <= survey.reach[c]) continue;
        survey.reach[c] = cells[c].reach;
        std::copy_n(packets_.values_at(cells[c].place, rows), centers_.cols,
                    survey.farthest.row(c));
      }
    };
    const Reduction reduction(packets_.size(), {.work = double(n) * 2, .per_state = double(k) * 4},
                              context_);
    reduction.run([k] { return std::vector<Cell>(k); }, fold, join);
    return survey;
  }

 private:
  static constexpr Index width = packet_width<T>;

  Assignment<T> job(Index packet, typename Packets<T>::Scratch& rows) {
    return {.packet = packets_.read(packet, rows),
            .centers = centers_.row(0),
            .k = centers_.rows,
            .dims = centers_.cols,
            .distances = &distances_[packet * width],
            .labels = &labels_[packet * width]};
  }

  Packets<T>& packets_;
  const Context& context_;
  Bounds<T> bounds_;
  Screen screen_;
  bool uses_bounds_ = false;
  Matrix<T> centers_;
  Buffer<T> distances_;         // by place, squared
  Buffer<Lane<T>> labels_;      // by place
  std::vector<double> errors_;  // by packet
};

}  // namespace covey::detail
