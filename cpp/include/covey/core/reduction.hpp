#pragma once

#include "covey/core/context.hpp"

namespace covey::detail {

/// The one way to add things up in parallel. The items are cut into shards that each fold into a
/// state of their own, and the states are joined in order. The shards depend on the work alone, not
/// on the threads, so sums come out the same to the bit.
class Reduction {
 public:
  /// In nanoseconds.
  struct Costs {
    double work;           // for all items
    double per_state = 0;  // for making and joining one more state
  };

  Reduction(Index items, Costs costs, const Context& context, double most_shards = 64)
      : items_(items),
        shards_(Index(
            std::clamp(costs.work / std::max(8 * costs.per_state, least_work), 1.0, most_shards))),
        work_(costs.work + 1),
        context_(context) {}

  Index shards() const { return shards_; }

  /// Calls fold(state, begin, end) on all items, each shard with a state from make_state(). Then
  /// calls join(state) on each of those in order, on this thread.
  template <class MakeState, class Fold, class Join>
  void run(MakeState make_state, Fold fold, Join join) const {
    std::vector<decltype(make_state())> states;
    states.reserve(shards_);
    for (Index shard = 0; shard < shards_; ++shard) states.push_back(make_state());
    for_each_piece([&](Index shard, Index begin, Index end) { fold(states[shard], begin, end); });
    for (auto& state : states) join(state);
  }

  /// The same for a total that shards can be added to. A single shard folds straight into it.
  template <class State, class MakeState, class Fold>
  void add_to(State& total, MakeState make_state, Fold fold) const {
    std::vector<State> parts;
    for (Index shard = 0; shard < shards_ && shards_ > 1; ++shard) parts.push_back(make_state());
    for_each_piece([&](Index shard, Index begin, Index end) {
      fold(parts.empty() ? total : parts[shard], begin, end);
    });
    for (const State& part : parts) total.absorb(part);
  }

 private:
  /// A shard does at least this much, and eight times what its state costs.
  static constexpr double least_work = 5e3;
  static constexpr double work_between_polls = 1e6;

  template <class Visit>
  void for_each_piece(Visit visit) const {
    const Index step = 1 + Index(work_between_polls * double(items_) / work_);
    context_.parallel_for(shards_, work_ / double(shards_), [&](Index first, Index last) {
      for (Index shard = first; shard < last; ++shard) {
        const Index end = items_ * (shard + 1) / shards_;
        for (Index begin = items_ * shard / shards_; begin < end; begin += step) {
          visit(shard, begin, std::min(end, begin + step));
          if (begin + step < end) context_.poll();
        }
      }
    });
  }

  Index items_, shards_;
  double work_;
  const Context& context_;
};

}  // namespace covey::detail
