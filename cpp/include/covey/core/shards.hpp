#pragma once

#include "covey/core/context.hpp"

namespace covey::detail {

/// Ranges of items that each fold into a state of their own. They depend on the work alone, not on
/// the threads, so that sums come out the same to the bit.
class Shards {
 public:
  /// `work` is the nanoseconds for all items, and `cost_of_copy` for handling one more state.
  Shards(Index items, double work, double cost_of_copy, const Context& context)
      : items_(items),
        count_(Index(std::clamp(work / std::max(8 * cost_of_copy, least_work), 1.0, most))),
        work_(work + 1),
        context_(context) {}

  Index count() const { return count_; }

  /// Calls fold(state, begin, end) on all items, on this thread.
  template <class State, class Fold>
  void fold_into(State& state, Fold fold) const {
    fold_range(state, 0, items_, fold);
  }

  /// The same in parallel, on a copy of `empty` for each shard.
  template <class State, class Fold>
  std::vector<State> fold_copies(const State& empty, Fold fold) const {
    std::vector<State> states(count_, empty);
    context_.parallel_for(count_, work_ / double(count_), [&](Index begin, Index end) {
      for (Index shard = begin; shard < end; ++shard)
        fold_range(states[shard], items_ * shard / count_, items_ * (shard + 1) / count_, fold);
    });
    return states;
  }

 private:
  static constexpr double least_work = 5e3, work_between_polls = 1e6, most = 64;

  template <class State, class Fold>
  void fold_range(State& state, Index begin, Index end, Fold fold) const {
    const Index step = 1 + Index(work_between_polls * double(items_) / work_);
    for (; begin < end; begin += step) {
      fold(state, begin, std::min(end, begin + step));
      if (begin + step < end) context_.poll();
    }
  }

  Index items_, count_;
  double work_;
  const Context& context_;
};

}  // namespace covey::detail
