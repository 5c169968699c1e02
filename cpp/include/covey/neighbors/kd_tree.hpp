#pragma once

#include "covey/core/context.hpp"
#include "covey/kernels/kernels.hpp"
#include "covey/neighbors/split.hpp"

namespace covey::detail {

/// A tree of bounding boxes over points that are stored, in tree order, in numbered slots. Points
/// can move and leave. Each carries a tag, a number that searches filter on, and for Ward's cost an
/// inverse size: one over its weight. Set those, then call refresh().
class KdTree {
 public:
  Buffer<double> tags, inverse_sizes;  // by slot; inverse size may stay empty

  COVEY_NOINLINE KdTree(MatrixView<double> X, const Context& context) : dims_(X.cols) {
    std::vector<Row> order = all_rows(X.rows);
    divide(X, order, context);
    lay_out(X, order, context);
    fit_boxes(context);
    tags.assign(slot_count(), 0);
  }

  Index dims() const { return dims_; }
  Index slot_count() const { return std::ssize(rows_); }
  /// The row of X that a slot started with, or -1 if it is empty.
  Row row(Index slot) const { return rows_[slot]; }

  COVEY_NOINLINE std::vector<Row> filled_slots() const {
    std::vector<Row> slots(slot_count());
    Index count = 0;
    for (Row slot = 0; slot < slot_count(); ++slot) {
      slots[count] = slot;
      count += rows_[slot] >= 0;
    }
    slots.resize(count);
    return slots;
  }

  void read(Index slot, double* point) const {
    for (Index j = 0; j < dims_; ++j) point[j] = panels_[offset(slot) + j * width];
  }

  /// The point's tag may only have grown, and its inverse size only have shrunk.
  void move(Index slot, const double* point) {
    COVEY_ASSERT(rows_[slot] >= 0);
    write(slot, point);
    for (Row node = leaf_of_[slot / width]; node >= 0 && enclose(node, point, point);)
      node = nodes_[node].parent;
  }

  void erase(Index slot) {
    rows_[slot] = -1;
    panels_[offset(slot)] = infinity<double>;
  }

  /// Brings the nodes' summaries of tags and inverse size up to date.
  COVEY_NOINLINE void refresh(const Context& context) {
    for_each_leaf(context, 30, [&](Row index) {
      TreeNode& leaf = nodes_[index];
      double low = infinity<double>, high = -low, largest_inverse = 0;
      for (Row slot = leaf.begin; slot < leaf.end; ++slot) {
        if (rows_[slot] < 0) continue;
        low = std::min(low, tags[slot]);
        high = std::max(high, tags[slot]);
        if (!inverse_sizes.empty())
          largest_inverse = std::max(largest_inverse, inverse_sizes[slot]);
      }
      leaf.low_tag = low;
      leaf.high_tag = high;
      leaf.inverse_size = largest_inverse;
    });
    for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
      if (!node->left) continue;
      const TreeNode &left = nodes_[node->left], &right = nodes_[node->left + 1];
      node->low_tag = std::min(left.low_tag, right.low_tag);
      node->high_tag = std::max(left.high_tag, right.high_tag);
      node->inverse_size = std::max(left.inverse_size, right.inverse_size);
    }
  }

  /// Calls found(slot, neighbour), in parallel, for each of the ascending slots. A search may give
  /// up once nothing below cap(slot) can be left.
  template <class Cap, class Found>
  void search(std::span<const Row> slots, Eligible eligible, Cap cap, Found found,
              const Context& context) const {
    constexpr Index packet = packet_width<double>;
    const auto search_many = kernels<TreeKernels>().search_many;
    const Index n = std::ssize(slots);
    COVEY_ASSERT(std::ranges::is_sorted(slots));
    context.parallel_for(ceil_div(n, packet), 400.0 * double(dims_), [&](Index begin, Index end) {
      Buffer<double> scratch((packet + 2) * dims_);
      for (Index first = begin * packet; first < std::min(n, end * packet); first += packet) {
        const Index count = std::min(packet, n - first);
        double caps[packet];
        Neighbour neighbours[packet];
        for (Index q = 0; q < count; ++q) caps[q] = cap(slots[first + q]);
        search_many(view(), eligible, &slots[first], caps, count, scratch.data(), neighbours);
        for (Index q = 0; q < count; ++q) found(slots[first + q], neighbours[q]);
      }
    });
  }

  /// The nearest point with a lower tag. `point` must be what read() gives for the slot.
  Neighbour nearest_lower(Row slot, const double* point, Reprice reprice = {}) const {
    return kernels<TreeKernels>().search_one(view(), slot, point, reprice);
  }

 private:
  static constexpr Index width = panel_width<double>;
  /// Below this depth nodes are halved, which bounds the depth on lopsided data.
  static constexpr int free_depth = 64;

  /// Larger leaves cost more distances, smaller ones more boxes.
  Index leaf_size() const { return dims_ < oblique_from ? 48 : 128; }
  Index offset(Index slot) const { return slot / width * width * dims_ + slot % width; }
  double* box(Index node) { return &boxes_[2 * dims_ * node]; }

  TreeView view() const {
    return {.nodes = nodes_.data(),
            .leaves = leaf_of_.data(),
            .boxes = boxes_.data(),
            .panels = panels_.data(),
            .tags = tags.data(),
            .inverse_sizes = inverse_sizes.empty() ? nullptr : inverse_sizes.data(),
            .dims = dims_};
  }

  void write(Index slot, const double* point) {
    for (Index j = 0; j < dims_; ++j) panels_[offset(slot) + j * width] = point[j];
  }

  /// Returns whether the node's box had to grow.
  bool enclose(Index node, const double* low, const double* high) {
    double *own_low = box(node), *own_high = own_low + dims_;
    bool grew = false;
    for (Index j = 0; j < dims_; ++j) {
      grew |= (low[j] < own_low[j]) | (high[j] > own_high[j]);
      own_low[j] = std::min(own_low[j], low[j]);
      own_high[j] = std::max(own_high[j], high[j]);
    }
    return grew;
  }

  template <class Visit>
  void for_each_leaf(const Context& context, double cost, Visit visit) {
    context.parallel_for(std::ssize(leaves_), cost, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) visit(leaves_[i]);
    });
  }

  /// Builds the nodes a level at a time, with ranges of `order` for now.
  void divide(MatrixView<double> X, std::vector<Row>& order, const Context& context) {
    nodes_.reserve(X.rows / 4);
    nodes_.push_back({.parent = -1, .begin = 0, .end = Row(X.rows)});
    std::vector<Row> level, cuts;
    if (X.rows > leaf_size()) level.push_back(0);
    for (int depth = 0; !level.empty(); ++depth) {
      cuts.resize(level.size());
      const double cost = double(X.rows) / double(level.size()) * double(2 + dims_ / 4);
      context.parallel_for(
          std::ssize(level), std::min(cost, 1e3 * double(1 << std::max(0, 14 - depth))),
          [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
              const TreeNode& node = nodes_[level[i]];
              const auto rows = std::span(order).subspan(node.begin, node.end - node.begin);
              cuts[i] = node.begin + Row(split_rows(X, rows, depth >= free_depth));
            }
          });
      std::vector<Row> next;
      for (std::size_t i = 0; i < level.size(); ++i) {
        const Row parent = level[i], bounds[] = {nodes_[parent].begin, cuts[i], nodes_[parent].end};
        nodes_[parent].left = Row(nodes_.size());
        for (int side = 0; side < 2; ++side) {
          if (bounds[side + 1] - bounds[side] > leaf_size()) next.push_back(Row(nodes_.size()));
          nodes_.push_back({.parent = parent, .begin = bounds[side], .end = bounds[side + 1]});
        }
      }
      level = std::move(next);
    }
  }

  /// Gives each leaf whole panels, left to right, and copies its points there.
  void lay_out(MatrixView<double> X, const std::vector<Row>& order, const Context& context) {
    rows_.reserve(X.rows + std::ssize(nodes_) * width / 2 + width);
    for (std::vector<Row> stack{0}; !stack.empty();) {
      const Row index = stack.back();
      stack.pop_back();
      TreeNode& node = nodes_[index];
      if (node.left) {
        stack.insert(stack.end(), {node.left + 1, node.left});
        continue;
      }
      leaves_.push_back(index);
      const Row first = Row(slot_count());
      rows_.insert(rows_.end(), order.begin() + node.begin, order.begin() + node.end);
      node.begin = first;
      node.end = Row(slot_count());
      rows_.resize(round_up(slot_count(), width), -1);
      leaf_of_.resize(slot_count() / width, index);
    }
    panels_.resize(slot_count() * dims_);
    const std::vector<double> nowhere(dims_, infinity<double>);
    context.parallel_for(slot_count(), 3.0 * double(dims_), [&](Index begin, Index end) {
      for (Index slot = begin; slot < end; ++slot)
        write(slot, rows_[slot] < 0 ? nowhere.data() : X.row(rows_[slot]));
    });
  }

  void fit_boxes(const Context& context) {
    boxes_.resize(2 * dims_ * std::ssize(nodes_));
    for_each_leaf(context, 30.0 * double(dims_), [&](Row leaf) {
      for (Index j = 0; j < dims_; ++j) {
        double low = infinity<double>, high = -low;
        for (Row slot = nodes_[leaf].begin; slot < nodes_[leaf].end; ++slot) {
          const double x = panels_[offset(slot) + j * width];
          low = std::min(low, x);
          high = std::max(high, x);
        }
        box(leaf)[j] = low;
        box(leaf)[dims_ + j] = high;
      }
    });
    for (Index node = std::ssize(nodes_) - 1; node >= 0; --node) {
      const Row left = nodes_[node].left;
      if (!left) continue;
      nodes_[node].begin = nodes_[left].begin;
      nodes_[node].end = nodes_[left + 1].end;
      std::copy_n(box(left), 2 * dims_, box(node));
      enclose(node, box(left + 1), box(left + 1) + dims_);
    }
  }

  Index dims_;
  Buffer<TreeNode> nodes_;
  Buffer<double> boxes_, panels_;
  Buffer<Row> rows_;
  std::vector<Row> leaves_, leaf_of_;
};

}  // namespace covey::detail
