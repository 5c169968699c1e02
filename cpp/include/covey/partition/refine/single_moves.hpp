#pragma once

#include "covey/partition/assign/assigner.hpp"
#include "covey/partition/lloyd.hpp"
#include "covey/partition/refine/sweep_bounds.hpp"

namespace covey::detail {

/// The k-means methods that move one row at a time.
template <class T>
class SingleMoves {
 public:
  COVEY_NOINLINE SingleMoves(MatrixView<T> X, Weights weights, Labels labels, const Cells& cells,
                             KMeansMethod method, const Context& context)
      : X_(X),
        weights_(weights),
        method_(method),
        context_(context),
        labels_(std::move(labels)),
        means_(cells.means),
        sizes_(cells.weights),
        members_(means_.rows),
        seen_at_(X_.rows, 0),
        panels_(means_.view(), context),
        bounds_(X_.rows, means_),
        row_(X_.cols),
        squares_(means_.rows) {
    for (Index i = 0; i < X_.rows; ++i) members_[labels_[i]] += weight_of(weights_, i) > 0;
  }

  Matrix<T> centers() const { return Matrix<T>(means_.view()); }

  /// One iteration: a sweep over the rows, or as many best moves. Returns whether there may be more
  /// to do.
  COVEY_NOINLINE bool iterate() {
    return method_ == KMeansMethod::exchange ? make_best_moves() : sweep();
  }

 private:
  struct Move {
    double gain = 0;
    Index to = -1;
  };

  /// A move must gain more than this share of the cost of staying, or rounding could cycle.
  static constexpr double rounding = 1e-12;

  /// And more than the running means' own rounding, this share of their length, could account for.
  static constexpr double mean_rounding = 16 * std::numeric_limits<double>::epsilon();

  /// What a row adds to the error by being in cell c, per unit of weight.
  double cost(Index i, Index c, double square) const {
    if (method_ == KMeansMethod::macqueen) return square;
    const double weight = weight_of(weights_, i);
    return square * sizes_[c] /
           std::max(sizes_[c] + (c == labels_[i] ? -weight : weight), sizes_[c] * rounding);
  }

  bool can_leave(Index i) const { return weight_of(weights_, i) > 0 && members_[labels_[i]] > 1; }

  bool surely_stays(Index i) const {
    const double weight = method_ == KMeansMethod::macqueen ? 0 : weight_of(weights_, i);
    return bounds_.is_safe(i, labels_[i], cost(i, labels_[i], 1) * (1 + weight / lightest_));
  }

  COVEY_NOINLINE Move best_move(Index i) {
    if (!can_leave(i)) return {};
    std::copy_n(X_.row(i), X_.cols, row_.begin());
    squared_distances(row_.data(), panels_, means_.rows, X_.cols, squares_.data());
    const Index own = labels_[i];
    const double stay = cost(i, own, squares_[own]),
                 weight = method_ == KMeansMethod::macqueen ? 0 : weight_of(weights_, i);
    double least = stay * (1 - rounding);
    Index to = -1;
    const double own_square = std::exchange(squares_[own], infinity<double>);
    const double other_square = std::reduce(squares_.begin(), squares_.end(), infinity<double>,
                                            [](double a, double b) { return std::min(a, b); });
    bounds_.measured(i, own, own_square, other_square);
    if (other_square * lightest_ >= stay * (lightest_ + weight)) return {};
    least -= std::sqrt(stay) * mean_rounding *
             std::sqrt(std::transform_reduce(row_.begin(), row_.end(), row_.begin(), 0.0));
    for (Index c = 0; c < means_.rows; ++c)
      if (squares_[c] * sizes_[c] < least * (sizes_[c] + weight)) {
        to = c;
        least = cost(i, c, squares_[c]);
      }
    return {.gain = to < 0 ? 0 : weight_of(weights_, i) * (stay - least), .to = to};
  }

  COVEY_NOINLINE void move(Index i, Index to) {
    COVEY_ASSERT(can_leave(i) && to != labels_[i]);
    ++clock_;
    for (const auto& [c, sign] : {std::pair(labels_[i], -1), std::pair(to, 1)}) {
      const double weight = sign * weight_of(weights_, i);
      sizes_[c] = std::max(sizes_[c] + weight, sizes_[c] * rounding);
      members_[c] += sign;
      for (Index j = 0; j < X_.cols; ++j)
        means_.row(c)[j] += weight / sizes_[c] * (X_.row(i)[j] - means_.row(c)[j]);
      panels_.set(c, means_.row(c));
      bounds_.center_moved(c, means_.row(c));
      lightest_ = std::min(lightest_, sizes_[c]);
    }
    bounds_.forget(i);
    labels_[i] = to;
  }

  bool sweep() {
    const Index before = clock_;
    bounds_.begin_sweep(means_, labels_);
    lightest_ = std::ranges::min(sizes_);
    for (Index i = 0; i < X_.rows; ++i) {
      if (seen_at_[i] == clock_) return clock_ != before;  // a whole round has passed with no move
      seen_at_[i] = clock_;
      if (i % 256 == 255) context_.poll();
      if (surely_stays(i)) continue;
      if (const Move best = best_move(i); best.to >= 0) move(i, best.to);
    }
    return clock_ != before;
  }

  bool make_best_moves() {
    std::vector<Move> moves(X_.rows);
    Index changed[2] = {-1, -1};
    for (Index made = 0; made < X_.rows; ++made) {
      Index mover = 0;
      for (Index i = 0; i < X_.rows; ++i) {
        if (made == 0 || may_have_changed(i, moves[i], changed)) moves[i] = best_move(i);
        if (moves[i].gain > moves[mover].gain) mover = i;
        if (i % 1024 == 0) context_.poll();
      }
      if (moves[mover].to < 0) return false;
      changed[0] = labels_[mover];
      changed[1] = moves[mover].to;
      move(mover, moves[mover].to);
    }
    return true;
  }

  /// Whether a change to two cells can have changed a row's best move.
  bool may_have_changed(Index i, const Move& known, const Index (&changed)[2]) const {
    for (const Index c : changed)
      if (c == labels_[i] || c == known.to) return true;
    const auto cost_in = [&](Index c) {
      return cost(i, c, squared_distance(X_.row(i), means_.row(c), X_.cols));
    };
    return std::min(cost_in(changed[0]), cost_in(changed[1])) <=
           cost_in(known.to < 0 ? labels_[i] : known.to);
  }

  const MatrixView<T> X_;
  const Weights weights_;
  const KMeansMethod method_;
  const Context& context_;
  Labels labels_;
  Matrix<double> means_;
  std::vector<double> sizes_;
  std::vector<Index> members_, seen_at_;
  Index clock_ = 1;  // counts the moves
  Panels<double> panels_;
  SweepBounds bounds_;
  double lightest_ = std::ranges::min(sizes_);  // no cell weighs less
  std::vector<double> row_, squares_;
};

/// The assigner is over X with these weights, and is left assigned to the result.
template <class T>
COVEY_NOINLINE Fit<T> move_single_rows(MatrixView<T> X, Weights weights, Assigner<T>& assigner,
                                       Matrix<T> start, KMeansMethod method, Index max_iter,
                                       const Context& context) {
  Fit<T> fit = lloyd(assigner, std::move(start), {.max_iter = 0}, context);
  if (max_iter == 0 || fit.cells.error == 0) return fit;
  SingleMoves<T> moves(X, weights, assigner.labels(), fit.cells, method, context);
  Index n_iter = 0;
  bool more = true;
  for (; more && n_iter < max_iter; ++n_iter) {
    context.report(n_iter, max_iter);
    more = moves.iterate();
  }
  // Where no row can move, Lloyd changes no label; it only takes the running means' rounding away.
  fit = lloyd(assigner, moves.centers(), {.max_iter = more ? 0 : 1}, context);
  fit.n_iter = n_iter;
  fit.converged = !more;
  return fit;
}

}  // namespace covey::detail
