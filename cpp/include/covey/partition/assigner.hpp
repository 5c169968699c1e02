#pragma once

#include <bit>

#include "covey/core/shards.hpp"
#include "covey/partition/bounds.hpp"
#include "covey/partition/cell_sums.hpp"
#include "covey/partition/packets.hpp"
#include "covey/search/nearest.hpp"
#include "covey/search/split.hpp"

namespace covey {

/// Bytes that an Assigner may spend on a packed copy of the rows, and again on bounds.
inline constexpr double default_cache_bytes = 256.0 * 1024 * 1024;

/// The exact nearest-centre search over rows in memory, for centres that keep moving.
///
/// The first assignment measures everything. The rows are then sorted by cell, so that a packet's
/// rows have the same few rivals to their own centre, and each packet keeps a bound per centre.
/// Without room for a packed copy it gathers rows as needed, and without room for bounds it goes on
/// measuring everything. The labels are the same in each case.
template <Real T>
class Assigner final : public Source<T> {
 public:
  Assigner(MatrixView<T> X, Weights weights, const Context& context,
           double cache_bytes = default_cache_bytes)
      : packets_(X, weights, context, cache_bytes),
        context_(context),
        cache_bytes_(cache_bytes),
        origin_(exact_origin(X)),
        sums_(0, origin_),
        moved_count_(X.rows) {
    require_memory(double(X.rows) * (3 * sizeof(T) + 2 * sizeof(Index)),
                   "the bookkeeping for these rows");
    const Index places = packets_.size() * width;
    distances_.resize(places), labels_.resize(places), counted_.assign(places, -1);
    errors_.resize(packets_.size()), moved_.resize(packets_.size());
  }
  Assigner(const Assigner&) = delete;

  Index rows() const override { return data().rows; }
  Index dims() const override { return data().cols; }
  MatrixView<T> data() const { return packets_.data(); }
  Weights weights() const { return packets_.weights(); }

  /// Measures everything in this many assignments, for centres that will start by moving far.
  void postpone_bounds(Index passes) { passes_before_bounds_ = std::max<Index>(1, passes); }

  Cells assign(MatrixView<T> centers) override {
    const Index k = centers.rows;
    const bool bounds_fit = detail::Bounds<T>::bytes(packets_.size(), k) <= cache_bytes_;
    const bool bounds_pay = k > few_centers && k * (dims() + 4) > few_coordinates;
    sums_.follow(centers);
    if (plain_passes_ >= passes_before_bounds_ && bounds_fit && bounds_pay)
      measure_due(centers);
    else
      measure_all(centers);
    centers_ = Matrix<T>(centers);
    if (sums_.worn_out()) recount();
    Cells cells = sums_.cells(k);
    cells.error = std::reduce(errors_.begin(), errors_.end());
    return cells;
  }

  Survey<T> survey() override {
    struct Cell {
      double error = 0, reach = -1;
      Index place = 0;
    };
    const Index k = centers_.rows;
    const auto fold = [&](std::vector<Cell>& cells, Index begin, Index end) {
      for (Index place = begin * width; place < std::min(rows(), end * width); ++place) {
        Cell& cell = cells[labels_[place]];
        const double weight = packets_.weight_at(place);
        cell.error += weight * distances_[place];
        if (distances_[place] > cell.reach && weight > 0)
          cell.reach = distances_[place], cell.place = place;
      }
    };
    const auto shards =
        shards_for(double(rows()) * 2, double(k) * 4).fold_copies(std::vector<Cell>(k), fold);
    Survey<T> survey{std::vector<double>(k), Matrix<T>(centers_.view()), std::vector<double>(k)};
    for (Index c = 0; c < k; ++c)
      for (const auto& cells : shards) {
        survey.errors[c] += cells[c].error;
        if (cells[c].reach <= survey.reach[c]) continue;
        survey.reach[c] = cells[c].reach;
        std::copy_n(packets_.values_at(cells[c].place), dims(), survey.farthest.row(c));
      }
    return survey;
  }

  /// Of the last assignment.
  Labels labels() const {
    Labels labels(rows());
    context_.parallel_for(rows(), 1, [&](Index begin, Index end) {
      for (Index place = begin; place < end; ++place)
        labels[packets_.row_at(place)] = labels_[place];
    });
    return labels;
  }

 private:
  using Sums = detail::CellSums<T>;
  static constexpr Index width = packet_width<T>;
  /// Sorting and packing a packet costs about as much as measuring it against this many centres.
  static constexpr Index sorting_cost = 100;
  /// Up to this many centres, or coordinates of them, measuring all beats keeping bounds.
  static constexpr Index few_centers = 12, few_coordinates = 500;
  /// Up to this many coordinates of centres, each shard can afford sums of its own.
  static constexpr Index few_sums = 32768;
  /// Long rows transpose quickly on the way, so a packed copy of them pays only in a long run.
  static constexpr Index passes_to_pack = 32;
  /// Packets between asking memory for a row and adding it up, and the nanoseconds that it costs.
  static constexpr Index lead = 4;
  static constexpr double fetch_cost = 20;

  void measure_all(MatrixView<T> centers) {
    bounds_.forget();
    if (++plain_passes_ == (dims() < panel_width<T> ? 2 : passes_to_pack) && !packets_.is_packed())
      packets_.keep_packed();
    pass(double(dims() + 2) * double(centers.rows + 8) / 6, [&] {
      return [&](Index packet, Buffer<T>& scratch) {
        kernels<T>().nearest(job(packet, centers, scratch), nullptr);
        return centers.rows;
      };
    });
  }

  void measure_due(MatrixView<T> centers) {
    if (!packets_.is_reordered() || is_shuffled()) sort_by_cell();
    const double k = double(centers.rows);
    const bool bounded = bounds_.move(centers_.view(), centers, packets_.size());
    pass(10 + k / 8 + double(dims() + 8) * (bounded ? std::min(k, measured_per_packet_) : k) / 6,
         [&] {
           return [&, own = typename detail::Bounds<T>::Scratch(centers.rows)](
                      Index packet, Buffer<T>& scratch) mutable {
             return bounds_.visit(packet, own, [&] { return job(packet, centers, scratch); });
           };
         });
    measured_since_sort_ += measured_per_packet_;
  }

  Assignment<T> job(Index packet, MatrixView<T> centers, Buffer<T>& scratch) {
    return {packets_.read(packet, scratch),
            centers.data,
            centers.rows,
            dims(),
            &distances_[packet * width],
            &labels_[packet * width]};
  }

  /// Labels every packet, at `cost` nanoseconds each, and moves its rows between the sums.
  /// Each range of packets gets a labeller of its own, which returns how many centres it measured.
  template <class MakeLabeller>
  void pass(double cost, MakeLabeller make_labeller) {
    std::atomic<Index> measured{0}, moved{0};
    const auto label_range = [&](Sums* sums, Index begin, Index end) {
      Buffer<T> scratch = packets_.scratch();
      auto label = make_labeller();
      Index own_measured = 0, own_moved = 0;
      for (Index packet = begin; packet < end; ++packet) {
        const Index count = label(packet, scratch);
        moved_[packet] = count == 0 ? 0 : changed_lanes(packet);
        if (count == 0) continue;
        errors_[packet] = packets_.sum(packet, distances_.data());
        own_measured += count, own_moved += std::popcount(moved_[packet]);
        if (sums)
          transfer(packet, *sums, [&](Index place) { return packets_.reread(place, scratch); });
      }
      measured += own_measured, moved += own_moved;
    };
    // Rows are cheapest to add up while their packet is in the cache, but that takes many sums.
    const double work = cost * double(packets_.size()) + fetch_cost / 2 * double(moved_count_);
    const detail::Shards shards = shards_for(work, 0);
    const bool at_once = shards.count() == 1 || (sums_.size() * dims() <= few_sums &&
                                                 double(moved_count_) * fetch_cost >
                                                     double(shards.count()) * sums_.cost_of_copy());
    if (at_once)
      add_to_sums(shards,
                  [&](Sums& sums, Index begin, Index end) { label_range(&sums, begin, end); });
    else
      context_.parallel_for(packets_.size(), cost / 2,
                            [&](Index begin, Index end) { label_range(nullptr, begin, end); });
    moved_since_sort_ += moved_count_ = moved;
    measured_per_packet_ = double(measured) / double(packets_.size());
    if (!at_once) moved > rows() / 2 ? recount() : transfer_all();
  }

  std::uint32_t all_lanes(Index packet) const {
    return ~std::uint32_t{0} >> (32 - packets_.rows_in(packet));
  }

  std::uint32_t changed_lanes(Index packet) const {
    return all_lanes(packet) &
           kernels<T>().differences(&labels_[packet * width], &counted_[packet * width]);
  }

  template <class Visit>
  void for_each_moved(Index packet, Visit visit) const {
    for (auto lanes = moved_[packet]; lanes; lanes &= lanes - 1)
      visit(packet * width + std::countr_zero(lanes));
  }

  /// Brings the sums up to date with a packet's labels.
  template <class ValuesAt>
  void transfer(Index packet, Sums& sums, ValuesAt values_at) {
    for_each_moved(packet, [&](Index place) {
      const T* row = values_at(place);
      const double weight = packets_.weight_at(place);
      if (counted_[place] >= 0)
        sums.leave(counted_[place], row, weight,
                   sums_.size_of_row(labels_[place], distances_[place]));
      sums.enter(counted_[place] = labels_[place], row, weight);
    });
  }

  void transfer_all() {
    if (moved_count_ == 0) return;
    const bool streams = moved_count_ == rows() && !packets_.is_reordered();
    const double work =
        double(moved_count_) * (streams ? 2 + double(dims()) / 4 : fetch_cost + double(dims()));
    add_to_sums(shards_for(work, sums_.cost_of_copy()), [&](Sums& sums, Index begin, Index end) {
      for (Index packet = begin; packet < end; ++packet) {
        if (packet + lead < end && !streams)
          for_each_moved(packet + lead, [&](Index place) { packets_.fetch(place); });
        transfer(packet, sums, [&](Index place) { return packets_.values_at(place); });
      }
    });
  }

  /// Adds up every cell from nothing.
  void recount() {
    sums_.clear();
    std::ranges::fill(counted_, -1);
    for (Index packet = 0; packet < packets_.size(); ++packet) moved_[packet] = all_lanes(packet);
    moved_count_ = rows();
    transfer_all();
  }

  /// Whether so many rows have changed cell, at such a cost, that sorting again should pay.
  bool is_shuffled() const {
    return moved_since_sort_ > rows() / 2 &&
           measured_since_sort_ > 4 * double(centers_.rows + sorting_cost);
  }

  void sort_by_cell() {
    std::vector<Row> next(centers_.rows);
    for (Index place = 0; place < rows(); ++place) ++next[labels_[place]];
    // Where packets span several cells, those should be near each other.
    const bool large_cells = packets_.size() > 16 * centers_.rows;
    Row start = 0;
    for (const Row cell : large_cells ? all_rows(centers_.rows)
                                      : detail::near_ones_together(centers_.view(), context_)) {
      std::fill_n(counted_.begin() + start, next[cell], cell);
      start += std::exchange(next[cell], start);
    }
    Buffer<Row> order(rows());
    for (Index place = 0; place < rows(); ++place)
      order[next[labels_[place]]++] = Row(packets_.row_at(place));
    packets_.reorder(std::move(order));
    bounds_.forget();
    moved_since_sort_ = 0, measured_since_sort_ = 0;
  }

  detail::Shards shards_for(double work, double cost_of_copy) const {
    return {packets_.size(), work, cost_of_copy, context_};
  }

  template <class Fold>
  void add_to_sums(const detail::Shards& shards, Fold fold) {
    if (shards.count() == 1) return shards.fold_into(sums_, fold);
    for (const Sums& part : shards.fold_copies(Sums(sums_.size(), origin_), fold))
      sums_.absorb(part);
  }

  detail::Packets<T> packets_;
  detail::Bounds<T> bounds_;
  const Context& context_;
  const double cache_bytes_;
  const std::vector<double> origin_;
  Sums sums_;
  Matrix<T> centers_;

  // By place.
  Buffer<T> distances_;
  Buffer<Lane<T>> labels_, counted_;  // counted_: the cell whose sum holds the row, or -1

  // By packet.
  std::vector<double> errors_;
  std::vector<std::uint32_t> moved_;  // a bit for each row that changed cell in the last pass

  Index plain_passes_ = 0, passes_before_bounds_ = 1, moved_count_, moved_since_sort_ = 0;
  double measured_per_packet_ = 0, measured_since_sort_ = 0;
};

}  // namespace covey
