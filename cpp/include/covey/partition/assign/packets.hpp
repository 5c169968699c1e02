#pragma once

#include "covey/kernels/kernels.hpp"
#include "covey/kernels/panels.hpp"

namespace covey::detail {

/// Bytes that an Assigner may spend on a packed copy of the rows, and again on bounds.
inline constexpr double default_cache_bytes = 256.0 * 1024 * 1024;

/// The rows in some order, cut into packets. A row's position in that order is its place.
/// A packet comes from a packed copy if one is kept, and is widened and transposed on the way if
/// not.
template <class T>
class Packets {
 public:
  static constexpr Index width = packet_width<T>;

  /// One thread's working memory.
  struct Scratch {
    Buffer<T> packet;   // a packet that was transposed on the way, or one row of a packed one
    Buffer<T> widened;  // narrow rows
  };

  Packets(Rows<T> X, Weights weights, const Context& context, double cache_bytes)
      : X_(X),
        weights_(weights),
        placed_weights_(weights),
        context_(context),
        copy_fits_(double(X.rows) * double(X.cols) * sizeof(T) <= cache_bytes) {}

  Index rows() const { return X_.rows; }
  Index dims() const { return X_.cols; }
  Index size() const { return ceil_div(X_.rows, width); }
  Index rows_in(Index packet) const { return std::min(width, X_.rows - packet * width); }
  bool is_reordered() const { return !order_.empty(); }
  bool is_packed() const { return !packed_.empty(); }
  Index row_at(Index place) const { return order_.empty() ? place : order_[place]; }
  double weight_at(Index place) const { return weight_of(placed_weights_, place); }

  COVEY_NOINLINE void reorder(Buffer<Row> order) {
    COVEY_ASSERT(std::ssize(order) == X_.rows);
    order_ = std::move(order);
    weight_copy_.resize(weights_.size());
    for (Index place = 0; place < std::ssize(weights_); ++place)
      weight_copy_[place] = weights_[order_[place]];
    placed_weights_ = weight_copy_;
    keep_packed();
  }

  /// Makes the packed copy, if there is room for it.
  COVEY_NOINLINE void keep_packed() {
    if (!copy_fits_) return;
    packed_.resize(size() * width * X_.cols);
    context_.parallel_for(size(), double(width * X_.cols), [&](Index begin, Index end) {
      Buffer<T> widened = X_.room(width);
      for (Index packet = begin; packet < end; ++packet)
        pack(packet, widened.data(), &packed_[packet * width * X_.cols]);
    });
  }

  COVEY_NOINLINE Scratch scratch() const {
    return {.packet = Buffer<T>((is_packed() ? 1 : width) * X_.cols), .widened = X_.room(width)};
  }

  Packet<T> read(Index packet, Scratch& scratch) const {
    if (is_packed()) return Packet<T>::in_sequence(&packed_[packet * width * X_.cols]);
    pack(packet, scratch.widened.data(), scratch.packet.data());
    if (is_reordered()) return Packet<T>::in_sequence(scratch.packet.data());
    return {.values = scratch.packet.data(), .trail = X_.address(last_place(packet))};
  }

  /// A row, from where the caller keeps it.
  const T* values_at(Index place, Scratch& scratch) const {
    return X_.read(row_at(place), scratch.widened.data());
  }

  /// A row of the packet just read, from the copy of it that is in the cache.
  const T* reread(Index place, Scratch& scratch) const {
    if (!is_packed()) return values_at(place, scratch);
    constexpr Index panel = panel_width<T>;
    const T* first = &packed_[place / panel * panel * X_.cols + place % panel];
    for (Index j = 0; j < X_.cols; ++j) scratch.packet[j] = first[j * panel];
    return scratch.packet.data();
  }

  /// Asks memory for the start of a row.
  void fetch(Index place) const {
    constexpr Index line = 64;
    const std::byte* row = X_.address(row_at(place));
    for (Index byte = std::min(X_.row_bytes(), 4 * line) - 1; byte >= Index(sizeof(T));
         byte -= line)
      prefetch(row + byte);
    prefetch(row);
  }

  /// The weighted sum over a packet's rows of values that are listed by place.
  double sum(Index packet, const T* values) const {
    const Index first = packet * width;
    if (weights_.empty()) return kernels<ScanKernels<T>>().sum(values + first, rows_in(packet));
    return std::transform_reduce(values + first, values + first + rows_in(packet),
                                 &placed_weights_[first], 0.0);
  }

 private:
  Index last_place(Index packet) const { return packet * width + rows_in(packet) - 1; }

  COVEY_NOINLINE void pack(Index packet, T* widened, T* out) const {
    if (is_reordered() && packet + 1 < size())
      for (Index place = (packet + 1) * width; place <= last_place(packet + 1); ++place)
        fetch(place);
    pack_packet(
        X_, [&](Index place) { return row_at(place); }, packet * width, X_.rows, widened, out);
  }

  const Rows<T> X_;
  const Weights weights_;
  Weights placed_weights_;
  const Context& context_;
  const bool copy_fits_;
  Buffer<Row> order_;
  Buffer<T> packed_;
  Buffer<double> weight_copy_;
};

}  // namespace covey::detail
