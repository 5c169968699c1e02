#pragma once

#include <cmath>

#include "covey/partition/screen.hpp"

namespace covey::detail {

/// For each packet and centre, how much farther that centre is at least than the rows' own (see
/// simd::reassign). A centre is due to be measured when its moves have used this slack up.
template <class T>
class Bounds {
 public:
  /// One thread's working memory.
  struct Scratch {
    explicit Scratch(Index k)
        : due(k + due_padding), squares((k + panel_width<T>)*packet_width<T>) {}
    Buffer<Row> due;
    Buffer<T> squares;
    CenterScreen::Scratch screen;
  };

  static double bytes(Index packets, Index k) {
    return double(packets) * double(stride_for(k)) * sizeof(T);
  }

  void forget() { known_ = false; }

  /// Opens a pass in which every packet is visited. Returns whether earlier bounds carry over.
  bool move(MatrixView<T> from, MatrixView<T> to, Index packets) {
    k_ = to.rows, before_ = known_ && k_ <= stride_ ? from.rows : 0;
    known_ = true;
    if (k_ > stride_)
      stride_ = stride_for(k_), slack_ = Buffer<T>(), slack_.resize(packets * stride_);
    drift_.assign(stride_, 0);
    for (Index c = 0; c < k_; ++c)
      if (c >= before_)
        drift_[c] = 1;
      else if (!std::equal(to.row(c), to.row(c + 1), from.row(c)))
        drift_[c] = T(std::sqrt(squared_distance(to.row(c), from.row(c), to.cols)) * 1.00001) +
                    std::numeric_limits<T>::min();
    if constexpr (std::is_same_v<T, double>) screen_ = CenterScreen(to);
    return before_ > 0;
  }

  /// Brings a packet's labels up to date, calling job() only if they may have changed. Returns the
  /// number of centres that it measured.
  template <class Job>
  Index visit(Index packet, Scratch& scratch, Job job) {
    T* slack = &slack_[packet * stride_];
    // Rows whose centre is gone need a new one even if none has moved.
    const bool orphans = k_ < before_ && *std::min_element(slack + k_, slack + before_) <= 0;
    if (k_ != before_) {
      std::fill(slack + (orphans ? 0 : std::min(k_, before_)), slack + k_, T(0));
      std::fill(slack + k_, slack + stride_, infinity<T>);
    }
    const Slack<T> state{slack, drift_.data(), scratch.due.data(), scratch.squares.data()};
    Index count = kernels<T>().find_due(state, k_);
    if (orphans) std::iota(scratch.due.begin(), scratch.due.end(), 0), count = k_;
    if constexpr (std::is_same_v<T, double>)
      if (screen_.pays_for(count))
        return kernels<T>().reassign_screened(job(), state, count, screen_.view(scratch.screen));
    return count == 0 ? 0 : kernels<T>().reassign(job(), state, count);
  }

 private:
  /// Leaves room for splits.
  static Index stride_for(Index k) { return round_up(k + k / 8 + 4, panel_width<T>); }

  CenterScreen screen_;
  Buffer<T> slack_, drift_;
  Index stride_ = 0, k_ = 0, before_ = 0;
  bool known_ = false;
};

}  // namespace covey::detail
