#pragma once

#include "covey/partition/assign/bounds.hpp"
#include "covey/partition/assign/running_sums.hpp"

namespace covey::detail {

/// Prices the ways to run the next pass, from what the earlier ones cost. Times are in nanoseconds.
/// No choice here changes a label, and none depends on the threads.
template <class T>
class Schedule {
 public:
  Schedule(const Packets<T>& packets, double cache_bytes)
      : packets_(packets), cache_bytes_(cache_bytes), moved_(packets.rows()) {}

  /// Measures everything in this many passes, for centres that will start by moving far.
  void postpone_bounds(Index passes) { passes_before_bounds_ = std::max<Index>(1, passes); }

  bool wants_bounds(Index k) const {
    const bool fit = Bounds<T>::bytes(packets_.size(), k) <= cache_bytes_;
    const bool pay = k > few_centers && k * (packets_.dims() + 4) > few_coordinates;
    return plain_passes_ >= passes_before_bounds_ && fit && pay;
  }

  /// Before a pass without bounds: whether the run is now long enough to pay for a packed copy.
  bool wants_packing() const {
    return !packets_.is_packed() &&
           plain_passes_ + 1 == (packets_.dims() < panel_width<T> ? 2 : passes_to_pack);
  }

  /// Before a pass with bounds: whether so many rows have changed cell, at such a cost, that
  /// sorting should pay. `k` is that of the last pass.
  bool wants_sorting(Index k) const {
    return !packets_.is_reordered() || (moved_since_sort_ > packets_.rows() / 2 &&
                                        measured_since_sort_ > 4 * double(k + sorting_cost));
  }

  double plain_packet_cost(Index k) const {
    return double(packets_.dims() + 2) * double(k + 8) / 6;
  }

  double bounded_packet_cost(Index centers, bool bounds_carry_over) const {
    const double k = double(centers);
    const double measured = bounds_carry_over ? std::min(k, measured_per_packet_) : k;
    return 10 + k / 8 + double(packets_.dims() + 8) * measured / 6;
  }

  /// Of labelling every packet and moving as many rows as last time.
  double pass_cost(double packet_cost) const {
    return packet_cost * double(packets_.size()) + fetch_cost / 2 * double(moved_);
  }

  /// Rows are cheapest to move while their packet is in the cache, but then each shard needs sums
  /// of its own.
  bool wants_moves_at_once(Index shards, const CellSums<T>& sums) const {
    return shards == 1 || (sums.size() * packets_.dims() <= few_sums &&
                           double(moved_) * fetch_cost > double(shards) * sums.cost_of_copy());
  }

  /// Moving a row costs two additions, and counting it afresh one.
  bool wants_recount() const { return moved_ > packets_.rows() / 2; }

  void note_pass(bool used_bounds, Index measured, Index moved) {
    moved_ = moved;
    moved_since_sort_ += moved;
    measured_per_packet_ = double(measured) / double(packets_.size());
    if (used_bounds)
      measured_since_sort_ += measured_per_packet_;
    else
      ++plain_passes_;
  }

  void note_recount() { moved_ = packets_.rows(); }

  void note_sorting() {
    moved_since_sort_ = 0;
    measured_since_sort_ = 0;
  }

 private:
  /// Sorting and packing a packet costs about as much as measuring it against this many centres.
  static constexpr Index sorting_cost = 100;
  /// Up to this many centres, or coordinates of them, measuring all beats keeping bounds.
  static constexpr Index few_centers = 12, few_coordinates = 500;
  /// Up to this many coordinates of centres, each shard can afford sums of its own.
  static constexpr Index few_sums = 32768;
  /// Long rows transpose quickly on the way, so a packed copy of them pays only in a long run.
  static constexpr Index passes_to_pack = 32;

  const Packets<T>& packets_;
  const double cache_bytes_;
  Index plain_passes_ = 0, passes_before_bounds_ = 1;
  Index moved_, moved_since_sort_ = 0;                        // rows
  double measured_per_packet_ = 0, measured_since_sort_ = 0;  // centres
};

}  // namespace covey::detail
