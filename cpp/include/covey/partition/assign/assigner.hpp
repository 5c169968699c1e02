#pragma once

#include "covey/partition/assign/labeller.hpp"
#include "covey/partition/assign/running_sums.hpp"
#include "covey/partition/assign/schedule.hpp"
#include "covey/partition/assign/screens.hpp"

namespace covey::detail {

/// The Source for rows in memory: the exact nearest-centre search, for centres that keep moving.
/// The Labeller finds the labels, the RunningSums add the cells up, and the Schedule chooses how.
///
/// The first pass measures everything. The rows are then sorted by cell, and each packet keeps a
/// bound per centre. Without room for a packed copy it gathers rows as needed, and without room for
/// bounds it goes on measuring everything.
template <Real T, class Screen = DefaultScreen<T>>
class Assigner final : public Source<T> {
 public:
  COVEY_NOINLINE Assigner(Rows<T> X, Weights weights, const Context& context,
                          double cache_bytes = default_cache_bytes)
      : context_(context),
        packets_(with_room_for(X), weights, context, cache_bytes),
        labeller_(packets_, context),
        sums_(packets_, labeller_.labels(), labeller_.squares(), exact_origin(X), context),
        schedule_(packets_, cache_bytes) {}
  Assigner(const Assigner&) = delete;
  COVEY_NOINLINE ~Assigner() override = default;

  Index rows() const override { return packets_.rows(); }
  Index dims() const override { return packets_.dims(); }
  Survey<T> survey() override { return labeller_.survey(); }
  void postpone_bounds(Index passes) { schedule_.postpone_bounds(passes); }

  Cells assign(MatrixView<T> centers) override {
    COVEY_ASSERT(centers.rows > 0 && centers.cols == dims());
    const bool uses_bounds = schedule_.wants_bounds(centers.rows);
    sums_.follow(centers);
    pass(uses_bounds, uses_bounds ? open_bounded_pass(centers) : open_plain_pass(centers));
    if (sums_.mend()) schedule_.note_recount();
    k_ = centers.rows;
    Cells cells = sums_.total().cells(k_);
    cells.error = labeller_.error();
    return cells;
  }

  /// Of the last assignment, by row.
  COVEY_NOINLINE Labels labels() const {
    Labels labels(rows());
    context_.parallel_for(rows(), 1, [&, by_place = labeller_.labels()](Index begin, Index end) {
      for (Index place = begin; place < end; ++place)
        labels[packets_.row_at(place)] = by_place[place];
    });
    return labels;
  }

 private:
  static Rows<T> with_room_for(Rows<T> X) {
    require_memory(double(X.rows) * (3 * sizeof(T) + 2 * sizeof(Index)),
                   "the bookkeeping for these rows");
    return X;
  }

  /// These two return the cost of labelling one packet.
  double open_plain_pass(MatrixView<T> centers) {
    if (schedule_.wants_packing()) packets_.keep_packed();
    labeller_.follow_without_bounds(centers);
    return schedule_.plain_packet_cost(centers.rows);
  }

  double open_bounded_pass(MatrixView<T> centers) {
    if (schedule_.wants_sorting(k_)) {
      labeller_.sort_by_cell();
      sums_.note_new_order();
      schedule_.note_sorting();
    }
    return schedule_.bounded_packet_cost(centers.rows, labeller_.follow_with_bounds(centers));
  }

  struct Counts {
    std::atomic<Index> measured{0}, moved{0};
  };

  /// Labels some packets. Their rows move between `sums` at once, unless that is null.
  COVEY_NOINLINE void label(Index begin, Index end, CellSums<T>* sums, Counts& counts) {
    auto rows = packets_.scratch();
    auto scratch = labeller_.scratch();
    Index measured = 0, moved = 0;
    for (Index packet = begin; packet < end; ++packet) {
      const Index centers = labeller_.label(packet, rows, scratch);
      measured += centers;
      moved += sums_.note_moves(packet, centers > 0);
      if (sums) sums_.move_at_once(packet, *sums, rows);
    }
    counts.measured += measured;
    counts.moved += moved;
  }

  void pass(bool uses_bounds, double packet_cost) {
    Counts counts;
    const Reduction reduction(packets_.size(), {.work = schedule_.pass_cost(packet_cost)},
                              context_);
    const bool at_once = schedule_.wants_moves_at_once(reduction.shards(), sums_.total());
    if (at_once)
      sums_.add(reduction, [&](CellSums<T>& sums, Index begin, Index end) {
        label(begin, end, &sums, counts);
      });
    else
      context_.parallel_for(packets_.size(), packet_cost / 2,
                            [&](Index begin, Index end) { label(begin, end, nullptr, counts); });
    schedule_.note_pass(uses_bounds, counts.measured, counts.moved);
    if (at_once) return;
    if (schedule_.wants_recount()) {
      sums_.recount();
      schedule_.note_recount();
    } else {
      sums_.move_all(counts.moved);
    }
  }

  const Context& context_;
  Packets<T> packets_;
  Labeller<T, Screen> labeller_;
  RunningSums<T> sums_;
  Schedule<T> schedule_;
  Index k_ = 0;  // of the last assignment
};

}  // namespace covey::detail
