#pragma once

#include <cmath>

#include "covey/kernels/kernels.hpp"

namespace covey::detail {

/// Elkan's lower bounds, kept for each packet and centre: how much farther that centre is at least
/// than the rows' own. A centre becomes a candidate when its moves have used its bound up.
template <class T>
class Bounds {
 public:
  /// One thread's working memory.
  struct Scratch {
    Buffer<Row> candidates;
    Buffer<T> squares;
  };

  static double bytes(Index packets, Index k) {
    return double(packets) * double(stride_for(k)) * sizeof(T);
  }

  Scratch scratch() const {
    return {.candidates = Buffer<Row>(k_ + candidate_padding),
            .squares = Buffer<T>((k_ + panel_width<T>)*packet_width<T>)};
  }

  void forget() { known_ = false; }

  /// Opens a pass in which every packet is visited. Returns whether earlier bounds carry over.
  COVEY_NOINLINE bool move(MatrixView<T> from, MatrixView<T> to, Index packets) {
    k_ = to.rows;
    before_ = known_ && k_ <= stride_ ? from.rows : 0;
    known_ = true;
    if (k_ > stride_) {
      stride_ = stride_for(k_);
      lower_bounds_ = Buffer<T>();  // frees the old ones first
      lower_bounds_.resize(packets * stride_);
    }
    drift_.assign(stride_, 0);
    for (Index c = 0; c < k_; ++c)
      drift_[c] = c < before_ ? drift_between(from.row(c), to.row(c), to.cols) : 1;
    return before_ > 0;
  }

  PacketBounds<T> of(Index packet, Scratch& scratch) {
    return {.lower_bounds = &lower_bounds_[packet * stride_],
            .drift = drift_.data(),
            .candidates = scratch.candidates.data(),
            .scratch = scratch.squares.data()};
  }

  /// Lists a packet's candidates and returns their number; 0 if its labels cannot have changed.
  Index find_candidates(const PacketBounds<T>& packet) const {
    const bool has_orphans = k_ != before_ && resize(packet.lower_bounds);
    const Index count = kernels<AssignKernels<T>>().find_candidates(packet, k_);
    if (!has_orphans) return count;
    std::iota(packet.candidates, packet.candidates + k_, 0);
    return k_;
  }

 private:
  /// Leaves room for splits.
  static Index stride_for(Index k) { return round_up(k + k / 8 + 4, panel_width<T>); }

  /// Never less than the true distance: the factor covers its rounding to float32, and the least
  /// normal number a move so small that its square underflows.
  static T drift_between(const T* from, const T* to, Index dims) {
    if (std::equal(to, to + dims, from)) return 0;
    return T(std::sqrt(squared_distance(to, from, dims)) * 1.00001) + std::numeric_limits<T>::min();
  }

  /// Fits a packet's bounds to the new number of centres. Returns whether a row may have lost its
  /// centre, and so needs a new one even if none has moved.
  COVEY_NOINLINE bool resize(T* bounds) const {
    const bool has_orphans = k_ < before_ && *std::min_element(bounds + k_, bounds + before_) <= 0;
    std::fill(bounds + (has_orphans ? 0 : std::min(k_, before_)), bounds + k_, T(0));
    std::fill(bounds + k_, bounds + stride_, infinity<T>);
    return has_orphans;
  }

  Buffer<T> lower_bounds_, drift_;
  Index stride_ = 0, k_ = 0;
  Index before_ = 0;  // the centres that the bounds were made for
  bool known_ = false;
};

}  // namespace covey::detail
