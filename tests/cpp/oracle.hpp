#pragma once

#include "check.hpp"

#include <covey/hierarchy/dendrogram.hpp>
#include <covey/hierarchy/method.hpp>

namespace check {

/// In the order of LinkageMethod, for naming the case that failed.
inline constexpr const char* method_names[] = {"single",   "complete", "average", "weighted",
                                               "centroid", "median",   "ward",    "genie"};

/// Agglomeration by the textbook: a full matrix, Lance and Williams' updates, and a search of all
/// pairs at each step. It follows the merges of a given tree, so it accepts any way to break ties.
class Oracle {
  using Index = covey::Index;
  using enum covey::LinkageMethod;

 public:
  /// No ratio of small numbers, so that rounding decides no comparison with it.
  static constexpr double gini_threshold = 0.3137131;

  Oracle(covey::Matrix<double> distances, covey::Weights weights, covey::LinkageMethod method)
      : method_(method), costs_(std::move(distances)), sizes_(weights.begin(), weights.end()) {
    sizes_.resize(costs_.rows, 1);
    for (Index i = 0; i < costs_.rows; ++i) {
      active_.push_back(i);
      for (Index j = 0; j < costs_.rows; ++j) {
        if (is_on_squares()) cost(i, j) *= cost(i, j);
        if (method == ward) cost(i, j) *= 2 * sizes_[i] * sizes_[j] / (sizes_[i] + sizes_[j]);
      }
    }
  }

  /// The first merge that is not of a closest pair, or not at the height of that pair.
  Fault replay(const covey::Dendrogram& given, double tolerance) {
    const covey::LinkageView tree(given.linkage.view());
    if (Fault fault = difference(tree.n(), costs_.rows); !fault.empty()) return "leaves: " + fault;
    std::vector<Index> slot_of = active_;
    std::vector<double> heights, expected;
    for (Index node = tree.n(); node <= tree.root(); ++node) {
      const Index a = slot_of[tree.left(node)], b = slot_of[tree.right(node)];
      const std::string step = covey::detail::text_of("merge ", node - tree.n());
      // Identical rows may merge whatever their sizes.
      const double limit = cost(a, b) == 0 ? none : size_limit();
      if (std::min(sizes_[a], sizes_[b]) > limit) return step + " is not of a smallest cluster";
      const double height = height_of(cost(a, b));
      if (Fault fault = difference(height, height_of(least_cost(limit)), tolerance); !fault.empty())
        return step + " is not of a closest pair: " + fault;
      heights.push_back(tree.height(node));
      expected.push_back(height);
      merge(a, b);
      slot_of.push_back(a);
    }
    // Genie merges out of order, and lowers heights until none is above a later one.
    for (Index i = std::ssize(expected) - 2; i >= 0 && method_ == genie; --i)
      expected[i] = std::min(expected[i], expected[i + 1]);
    const Fault fault = difference(heights, expected, tolerance);
    return fault.empty() ? "" : "heights: " + fault;
  }

 private:
  static constexpr double none = covey::detail::infinity<double>;

  bool is_on_squares() const { return method_ == ward || method_ == centroid || method_ == median; }
  double height_of(double value) const { return is_on_squares() ? std::sqrt(value) : value; }
  double& cost(Index i, Index j) { return costs_.row(i)[j]; }

  /// Among the pairs with a cluster of at most this size.
  double least_cost(double limit) {
    double least = none;
    for (const Index a : active_)
      for (const Index b : active_)
        if (a != b && sizes_[a] <= limit) least = std::min(least, cost(a, b));
    return least;
  }

  /// The next merge must involve a cluster of at most this size.
  double size_limit() {
    if (method_ != genie) return none;
    double gaps = 0, total = 0, smallest = none;
    for (const Index a : active_) {
      total += sizes_[a];
      smallest = std::min(smallest, sizes_[a]);
      for (const Index b : active_) gaps += std::max(0.0, sizes_[a] - sizes_[b]);
    }
    const double gini = gaps / (double(active_.size() - 1) * total);
    return gini > gini_threshold ? smallest : none;
  }

  /// From the union of a and b to c.
  double updated(Index a, Index b, Index c) {
    const double x = cost(a, c), y = cost(b, c), between = cost(a, b);
    const double p = sizes_[a], q = sizes_[b], r = sizes_[c];
    switch (method_) {
      case single:
      case genie:
        return std::min(x, y);
      case complete:
        return std::max(x, y);
      case average:
        return (p * x + q * y) / (p + q);
      case weighted:
        return (x + y) / 2;
      case centroid:
        return (p * x + q * y) / (p + q) - p * q * between / ((p + q) * (p + q));
      case median:
        return (x + y) / 2 - between / 4;
      case ward:
        break;
    }
    return ((p + r) * x + (q + r) * y - r * between) / (p + q + r);
  }

  void merge(Index a, Index b) {
    std::erase(active_, b);
    for (const Index c : active_) {
      if (c == a) continue;
      cost(a, c) = std::max(0.0, updated(a, b, c));
      cost(c, a) = cost(a, c);
    }
    sizes_[a] += sizes_[b];
  }

  covey::LinkageMethod method_;
  covey::Matrix<double> costs_;
  std::vector<double> sizes_;
  std::vector<Index> active_;
};

}  // namespace check
