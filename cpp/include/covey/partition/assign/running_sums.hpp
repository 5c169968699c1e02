#pragma once

#include <bit>

#include "covey/core/reduction.hpp"
#include "covey/partition/assign/cell_sums.hpp"
#include "covey/partition/assign/packets.hpp"

namespace covey::detail {

/// Nanoseconds for memory to deliver a row that is not next in line.
inline constexpr double fetch_cost = 20;

/// Keeps the cells' sums in step with the labels, by moving only the rows whose label changed.
template <class T>
class RunningSums {
 public:
  /// `labels` and `squares` are by place, and belong to the Labeller.
  RunningSums(const Packets<T>& packets, const Lane<T>* labels, const T* squares,
              std::vector<double> origin, const Context& context)
      : packets_(packets),
        labels_(labels),
        squares_(squares),
        context_(context),
        origin_(std::move(origin)),
        total_(0, origin_),
        counted_(packets.size() * width, -1),
        moved_(packets.size()) {}
  RunningSums(const RunningSums&) = delete;

  const CellSums<T>& total() const { return total_; }
  void follow(MatrixView<T> centers) { total_.follow(centers); }

  /// After the rows were reordered, with their labels.
  void note_new_order() { std::copy_n(labels_, packets_.rows(), counted_.begin()); }

  /// Notes which rows of a packet have changed cell, and returns their number.
  Index note_moves(Index packet, bool was_labelled) {
    const Index first = packet * width;
    moved_[packet] = was_labelled ? all_lanes(packet) & kernels<AssignKernels<T>>().differences(
                                                            labels_ + first, &counted_[first])
                                  : 0;
    return std::popcount(moved_[packet]);
  }

  /// Moves those rows between the cells of `sums`, while the packet is still in the cache.
  void move_at_once(Index packet, CellSums<T>& sums, typename Packets<T>::Scratch& scratch) {
    for_each_moved(packet,
                   [&](Index place) { move(place, packets_.reread(place, scratch), sums); });
  }

  /// Calls fold(sums, begin, end) for ranges of packets, and adds what those sums gain to the
  /// total.
  template <class Fold>
  void add(const Reduction& reduction, Fold fold) {
    reduction.add_to(total_, [&] { return CellSums<T>(total_.size(), origin_); }, fold);
  }

  /// Moves all `count` rows that were noted, in a pass of its own.
  COVEY_NOINLINE void move_all(Index count) {
    if (count == 0) return;
    constexpr Index lead = 4;  // packets between asking memory for a row and adding it up
    const double dims = double(packets_.dims());
    const bool streams = count == packets_.rows() && !packets_.is_reordered();
    const double work = double(count) * (streams ? 2 + dims / 4 : fetch_cost + dims);
    const Reduction reduction(packets_.size(), {.work = work, .per_state = total_.cost_of_copy()},
                              context_);
    add(reduction, [&](CellSums<T>& sums, Index begin, Index end) {
      auto scratch = packets_.scratch();
      for (Index packet = begin; packet < end; ++packet) {
        if (packet + lead < end && !streams)
          for_each_moved(packet + lead, [&](Index place) { packets_.fetch(place); });
        for_each_moved(packet,
                       [&](Index place) { move(place, packets_.values_at(place, scratch), sums); });
      }
    });
  }

  /// Adds up every cell from nothing.
  COVEY_NOINLINE void recount() {
    total_.clear();
    std::ranges::fill(counted_, -1);
    for (Index packet = 0; packet < packets_.size(); ++packet) moved_[packet] = all_lanes(packet);
    move_all(packets_.rows());
  }

  /// Recounts if rows that left have cost a sum its digits. Returns whether it did.
  bool mend() {
    const bool is_worn = total_.worn_out();
    if (is_worn) recount();
    return is_worn;
  }

 private:
  static constexpr Index width = packet_width<T>;

  std::uint32_t all_lanes(Index packet) const {
    return ~std::uint32_t{0} >> (32 - packets_.rows_in(packet));
  }

  template <class Visit>
  void for_each_moved(Index packet, Visit visit) const {
    for (auto lanes = moved_[packet]; lanes; lanes &= lanes - 1)
      visit(packet * width + std::countr_zero(lanes));
  }

  void move(Index place, const T* row, CellSums<T>& sums) {
    const double weight = packets_.weight_at(place);
    if (counted_[place] >= 0)
      sums.leave(counted_[place], row, weight, total_.size_of_row(labels_[place], squares_[place]));
    counted_[place] = labels_[place];
    sums.enter(labels_[place], row, weight);
  }

  const Packets<T>& packets_;
  const Lane<T>* labels_;
  const T* squares_;
  const Context& context_;
  const std::vector<double> origin_;
  CellSums<T> total_;
  Buffer<Lane<T>> counted_;           // by place: the cell whose sum holds the row, or -1
  std::vector<std::uint32_t> moved_;  // by packet: a bit for each row that has changed cell
};

}  // namespace covey::detail
