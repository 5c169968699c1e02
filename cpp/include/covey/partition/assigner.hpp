#pragma once

#include <bit>
#include <cstring>

#include "covey/partition/cell_sums.hpp"
#include "covey/search/nearest.hpp"
#include "covey/search/split.hpp"

namespace covey {

/// Bytes that an Assigner may spend on a packed copy of the rows, and again on bounds.
inline constexpr double default_cache_bytes = 256.0 * 1024 * 1024;

/// The exact nearest-centre search over rows in memory, for centres that keep moving.
///
/// The first assignment measures everything. The rows are then sorted by cell, so that a packet's
/// rows have the same few rivals to their own centre, and each packet keeps a bound per centre (see
/// simd::reassign). Without room for a packed copy it gathers rows as needed, and without room for
/// bounds it goes on measuring everything. The labels are the same in each case.
template <Real T>
class Assigner final : public Source<T> {
 public:
  Assigner(MatrixView<T> X, Weights weights, const Context& context,
           double cache_bytes = default_cache_bytes)
      : X_(X),
        weights_(weights),
        context_(context),
        cache_bytes_(cache_bytes),
        packets_(ceil_div(X.rows, width)),
        origin_(exact_origin(X)),
        sums_(0, origin_) {
    require_memory(double(X.rows) * (3 * sizeof(T) + 2 * sizeof(Index)),
                   "the bookkeeping for these rows");
    distances_.resize(packets_ * width), labels_.resize(packets_ * width);
    counted_.assign(packets_ * width, -1);
    errors_.resize(packets_), moved_.resize(packets_);
  }
  Assigner(const Assigner&) = delete;

  Index rows() const override { return X_.rows; }
  Index dims() const override { return X_.cols; }
  MatrixView<T> data() const { return X_; }
  Weights weights() const { return weights_; }

  Cells assign(MatrixView<T> centers) override {
    const bool first = centers_.rows == 0;
    const Index k = centers.rows;
    const bool bounds_fit = double(packets_) * double(stride_for(k)) * sizeof(T) <= cache_bytes_;
    const bool bounds_pay = k > few_centers && k * (X_.cols + 3) > few_coordinates;
    std::ranges::fill(moved_, 0);
    sums_.grow(k);
    if (first || !bounds_fit || !bounds_pay) {
      if (++plain_passes_ > (X_.cols < panel_width<T> ? 1 : passes_to_pack) && packed_.empty())
        pack_all();
      measure_all(centers, first);
    } else {
      if (order_.empty() || is_shuffled()) sort_by_cell();
      measure_due(centers);
      update_sums(false);
    }
    centers_ = Matrix<T>(centers);
    if (sums_.worn_out()) update_sums(true);
    Cells cells = sums_.cells(centers.rows);
    cells.error = std::reduce(errors_.begin(), errors_.end());
    return cells;
  }

  Survey<T> survey() override {
    struct Cell {
      double error = 0, reach = -1;
      Index place = 0;
    };
    const Index k = centers_.rows;
    auto shards = sharded(std::vector<Cell>(k), double(X_.rows) * 2, double(k) * 4,
                          [&](std::vector<Cell>& cells, Index begin, Index end) {
                            for (Index place = begin * width;
                                 place < std::min(X_.rows, end * width); ++place) {
                              Cell& cell = cells[labels_[place]];
                              const double weight = weight_at(place);
                              cell.error += weight * distances_[place];
                              if (distances_[place] > cell.reach && weight > 0)
                                cell.reach = distances_[place], cell.place = place;
                            }
                          });
    Survey<T> survey{std::vector<double>(k), Matrix<T>(centers_.view()), std::vector<double>(k)};
    for (Index c = 0; c < k; ++c)
      for (const auto& cells : shards) {
        survey.errors[c] += cells[c].error;
        if (cells[c].reach <= survey.reach[c]) continue;
        survey.reach[c] = cells[c].reach;
        std::copy_n(X_.row(row_at(cells[c].place)), X_.cols, survey.farthest.row(c));
      }
    return survey;
  }

  /// Of the last assignment.
  Labels labels() const {
    Labels labels(X_.rows);
    for (Index place = 0; place < X_.rows; ++place) labels[row_at(place)] = labels_[place];
    return labels;
  }

 private:
  static constexpr Index width = packet_width<T>;
  /// Sorting and packing a packet costs about as much as measuring it against this many centres.
  static constexpr Index sorting_cost = 100;
  /// Up to this many centres, or coordinates of them, measuring all beats keeping bounds.
  static constexpr Index few_centers = 12, few_coordinates = 200;
  /// Up to this many coordinates of centres, each thread can afford sums of its own.
  static constexpr Index few_sums = 8192;

  /// Long rows transpose quickly on the way, so a packed copy of them pays only in a long run.
  static constexpr Index passes_to_pack = 32;
  /// Packets between asking memory for a row and adding it up.
  static constexpr Index lead = 4;

  static Index stride_for(Index k) {
    return round_up(k + k / 8 + 4, panel_width<T>);
  }  // with room for splits
  Index row_at(Index place) const { return order_.empty() ? place : order_[place]; }
  double weight_at(Index place) const { return weights_.empty() ? 1 : weights_[row_at(place)]; }

  void pack(Index packet, T* out) const {
    pack_panels([&](Index place) { return X_.row(row_at(place)); }, packet * width, X_.rows,
                X_.cols, 2, out);
  }

  /// Notes a packet's error and which of its rows have changed cell. Returns how many have.
  Index record(Index packet) {
    const Index first = packet * width, count = std::min(width, X_.rows - first);
    double error = weights_.empty() ? kernels<T>().sum(&distances_[first], count) : 0;
    for (Index i = 0; i < count && !weights_.empty(); ++i)
      error += weight_at(first + i) * distances_[first + i];
    errors_[packet] = error;
    if (std::memcmp(&labels_[first], &counted_[first], width * sizeof(Lane<T>)) == 0) return 0;
    std::uint32_t moved = 0;
    for (Index i = 0; i < count; ++i)
      moved |= std::uint32_t(labels_[first + i] != counted_[first + i]) << i;
    return std::popcount(moved_[packet] = moved);
  }

  void measure_all(MatrixView<T> centers, bool first) {
    slack_ = Buffer<T>();
    const double cost = double(X_.cols + 2) * double(centers.rows + 8) / 6;
    const auto measure = [&](Index begin, Index end, detail::CellSums<T>* sums) {
      Buffer<T> scratch(packed_.empty() ? width * X_.cols : X_.cols);
      Index moved = 0;
      for (Index packet = begin; packet < end; ++packet) {
        kernels<T>().nearest(job(packet, centers, scratch), nullptr);
        moved += record(packet);
        // While the packet is in the cache, its own copy of a row is nearer than the original.
        if (sums) count(packet, *sums, first, packed_.empty() ? nullptr : scratch.data());
      }
      (sums ? moved_since_sort_ : moved_count_) += moved;
    };
    if (centers.rows * X_.cols <= few_sums)
      return add_to_sums(cost * double(packets_),
                         [&](auto& sums, Index begin, Index end) { measure(begin, end, &sums); });
    context_.parallel_for(packets_, cost,
                          [&](Index begin, Index end) { measure(begin, end, nullptr); });
    update_sums(first);
  }

  Assignment<T> job(Index packet, MatrixView<T> centers, Buffer<T>& scratch) {
    if (packed_.empty()) pack(packet, scratch.data());
    return {packed_.empty() ? scratch.data() : &packed_[packet * width * X_.cols],
            centers.data,
            centers.rows,
            X_.cols,
            &distances_[packet * width],
            &labels_[packet * width]};
  }

  void measure_due(MatrixView<T> centers) {
    const Index k = centers.rows, before = centers_.rows;
    const bool fresh = slack_.empty() || k > stride_;
    if (fresh) stride_ = stride_for(k), slack_ = Buffer<T>(), slack_.resize(packets_ * stride_);
    std::vector<T> drift(stride_, 0);
    for (Index c = 0; c < k; ++c) {
      const double moved =
          fresh || c >= before
              ? 1
              : std::sqrt(squared_distance(centers.row(c), centers_.row(c), X_.cols));
      drift[c] = moved > 0 || !std::equal(centers.row(c), centers.row(c + 1), centers_.row(c))
                     ? T(moved * 1.00001) + std::numeric_limits<T>::min()
                     : 0;
    }

    std::atomic<Index> measured{0};
    const double cost = 20 + double(X_.cols + 8) *
                                 (fresh ? double(k) : std::min(double(k), measured_per_packet_)) /
                                 4;
    context_.parallel_for(packets_, cost / 2, [&](Index begin, Index end) {
      Buffer<T> scratch(packed_.empty() ? width * X_.cols : 0), squares(width * k);
      Buffer<Row> due(k);
      Index own_count = 0, moved = 0;
      for (Index packet = begin; packet < end; ++packet) {
        T* slack = &slack_[packet * stride_];
        // Rows whose centre is gone need a new one even if none has moved.
        const bool orphans =
            !fresh && k < before && *std::min_element(slack + k, slack + before) <= 0;
        if (fresh || k != before) {
          std::fill(slack + (fresh || orphans ? 0 : std::min(k, before)), slack + k, T(0));
          std::fill(slack + k, slack + stride_, infinity<T>);
        }
        const Slack<T> state{slack, drift.data(), due.data(), squares.data()};
        Index count = kernels<T>().find_due(state, k);
        if (orphans) std::iota(due.begin(), due.end(), 0), count = k;
        if (count == 0) continue;
        own_count += kernels<T>().reassign(job(packet, centers, scratch), state, count);
        moved += record(packet);
      }
      measured += own_count, moved_count_ += moved;
    });
    measured_per_packet_ = double(measured) / double(packets_);
    measured_since_sort_ += measured_per_packet_;
  }

  /// Whether so many rows have changed cell, at such a cost, that sorting again should pay.
  bool is_shuffled() const {
    return moved_since_sort_ > X_.rows / 2 &&
           measured_since_sort_ > 4 * double(centers_.rows + sorting_cost);
  }

  /// The cells in an order that keeps near ones together, for packets that span several.
  std::vector<Row> cell_order() const {
    std::vector<Row> cells = all_rows(centers_.rows);
    if (packets_ > 16 * centers_.rows) return cells;
    const Matrix<double> centers(centers_.view());
    for (std::vector<std::pair<std::span<Row>, int>> parts{{cells, 0}}; !parts.empty();) {
      const auto [part, depth] = parts.back();
      parts.pop_back();
      if (part.size() < 4) continue;
      const Index middle = detail::split_rows(centers.view(), part, depth > 32);
      parts.insert(parts.end(),
                   {{part.first(middle), depth + 1}, {part.subspan(middle), depth + 1}});
      context_.poll();
    }
    return cells;
  }

  void sort_by_cell() {
    std::vector<Row> next(centers_.rows);
    for (Index place = 0; place < X_.rows; ++place) ++next[labels_[place]];
    Row start = 0;
    for (const Row cell : cell_order()) {
      std::fill_n(counted_.begin() + start, next[cell], cell);
      start += std::exchange(next[cell], start);
    }
    Buffer<Row> order(X_.rows);
    for (Index place = 0; place < X_.rows; ++place)
      order[next[labels_[place]]++] = Row(row_at(place));
    order_ = std::move(order);
    slack_ = Buffer<T>();
    moved_since_sort_ = 0, measured_since_sort_ = 0;
    pack_all();
  }

  void pack_all() {
    if (double(X_.rows) * double(X_.cols) * sizeof(T) > cache_bytes_) return;
    packed_.resize(packets_ * width * X_.cols);
    context_.parallel_for(packets_, double(width * X_.cols), [&](Index begin, Index end) {
      for (Index packet = begin; packet < end; ++packet)
        pack(packet, &packed_[packet * width * X_.cols]);
    });
  }

  /// Folds ranges of packets into copies of `empty`. Their number depends on the nanoseconds of
  /// work in all and of handling one copy, not on the threads, so that sums come out the same to
  /// the bit.
  template <class State, class Fold>
  std::vector<State> sharded(const State& empty, double work, double cost_of_copy,
                             Fold fold) const {
    const Index count = Index(std::clamp(work / std::max(8 * cost_of_copy, 20e3), 1.0, 64.0));
    std::vector<State> shards(count, empty);
    context_.parallel_for(count, work / double(count) + 1, [&](Index begin, Index end) {
      for (Index shard = begin; shard < end; ++shard)
        for (Index packet = packets_ * shard / count, stop = packets_ * (shard + 1) / count;
             packet < stop; packet += 1024) {
          fold(shards[shard], packet, std::min(stop, packet + 1024));
          context_.poll();
        }
    });
    return shards;
  }

  template <class Fold>
  void add_to_sums(double work, Fold fold) {
    const double cost_of_copy = double(sums_.size() * (X_.cols + 4)) / 2;
    if (work < 16 * cost_of_copy || work < 40e3) return fold(sums_, 0, packets_);
    for (const auto& shard :
         sharded(detail::CellSums<T>(sums_.size(), origin_), work, cost_of_copy, fold))
      sums_.absorb(shard);
  }

  std::uint32_t lanes_to_count(Index packet, bool afresh) const {
    return afresh ? ~std::uint32_t{0} >> (32 - std::min(width, X_.rows - packet * width))
                  : moved_[packet];
  }

  void fetch_moved(Index packet, bool afresh) const {
    for (auto lanes = lanes_to_count(packet, afresh); lanes; lanes &= lanes - 1) {
      const T* row = X_.row(row_at(packet * width + std::countr_zero(lanes)));
      for (Index j = std::min(X_.cols, 4 * panel_width<T>) - 1; j > 0; j -= panel_width<T>)
        prefetch(row + j);
      prefetch(row);
    }
  }

  /// Brings the sums up to date with a packet's labels. Given room for a row, it reads the packed
  /// copy.
  void count(Index packet, detail::CellSums<T>& sums, bool afresh, T* unpacked = nullptr) {
    for (auto lanes = lanes_to_count(packet, afresh); lanes; lanes &= lanes - 1) {
      const Index place = packet * width + std::countr_zero(lanes);
      const T* row = unpacked ? unpacked : X_.row(row_at(place));
      constexpr Index panel = panel_width<T>;
      for (Index j = 0; j < X_.cols && unpacked; ++j)
        unpacked[j] = packed_[(place / panel * X_.cols + j) * panel + place % panel];
      if (!afresh) sums.leave(counted_[place], row, weight_at(place));
      sums.enter(counted_[place] = labels_[place], row, weight_at(place));
    }
  }

  void update_sums(bool afresh) {
    const Index moved = moved_count_.exchange(0);
    if (moved == 0 && !afresh) return;
    moved_since_sort_ += moved;
    afresh |= moved > X_.rows / 4;
    if (afresh) sums_ = detail::CellSums<T>(sums_.size(), origin_);
    add_to_sums(double(afresh ? X_.rows : 4 * moved) * double(8 + X_.cols) / 4,
                [&](auto& sums, Index begin, Index end) {
                  for (Index packet = begin; packet < end; ++packet) {
                    if (packet + lead < end && (!afresh || !order_.empty()))
                      fetch_moved(packet + lead, afresh);
                    count(packet, sums, afresh);
                  }
                });
  }

  const MatrixView<T> X_;
  const Weights weights_;
  const Context& context_;
  const double cache_bytes_;
  const Index packets_;
  const std::vector<double> origin_;
  detail::CellSums<T> sums_;
  Matrix<T> centers_;

  // By place in the sorted order.
  Buffer<Row> order_;
  Buffer<T> packed_, distances_;
  Buffer<Lane<T>> labels_, counted_;  // counted_: the cell whose sum holds the row

  // By packet.
  Buffer<T> slack_;
  Index stride_ = 0, plain_passes_ = 0;
  std::vector<double> errors_;
  std::vector<std::uint32_t> moved_;

  std::atomic<Index> moved_count_{0}, moved_since_sort_{0};
  double measured_per_packet_ = 0, measured_since_sort_ = 0;
};

}  // namespace covey
