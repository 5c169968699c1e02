#pragma once

#include "covey/search/panels.hpp"

namespace covey::detail {

/// The rows in some order, cut into packets. A row's position in that order is its place.
/// A packet comes from a packed copy if one is kept, and is transposed on the way if not.
template <class T>
class Packets {
 public:
  static constexpr Index width = packet_width<T>;

  Packets(MatrixView<T> X, Weights weights, const Context& context, double cache_bytes)
      : X_(X),
        weights_(weights),
        placed_weights_(weights),
        context_(context),
        copy_fits_(double(X.rows) * double(X.cols) * sizeof(T) <= cache_bytes) {}

  MatrixView<T> data() const { return X_; }
  Weights weights() const { return weights_; }
  Index size() const { return ceil_div(X_.rows, width); }
  Index rows_in(Index packet) const { return std::min(width, X_.rows - packet * width); }
  bool is_reordered() const { return !order_.empty(); }
  bool is_packed() const { return !packed_.empty(); }
  Index row_at(Index place) const { return order_.empty() ? place : order_[place]; }
  const T* values_at(Index place) const { return X_.row(row_at(place)); }
  double weight_at(Index place) const { return weight_of(placed_weights_, place); }

  void reorder(Buffer<Row> order) {
    order_ = std::move(order);
    weight_copy_.resize(weights_.size());
    for (Index place = 0; place < std::ssize(weights_); ++place)
      weight_copy_[place] = weights_[order_[place]];
    placed_weights_ = weight_copy_;
    keep_packed();
  }

  void keep_packed() {
    if (!copy_fits_) return;
    packed_.resize(size() * width * X_.cols);
    context_.parallel_for(size(), double(width * X_.cols), [&](Index begin, Index end) {
      for (Index packet = begin; packet < end; ++packet)
        pack(packet, &packed_[packet * width * X_.cols]);
    });
  }

  /// Room for `read` and `reread` to work in.
  Buffer<T> scratch() const { return Buffer<T>((is_packed() ? 1 : width) * X_.cols); }

  Packet<T> read(Index packet, Buffer<T>& scratch) const {
    if (is_packed()) return Packet<T>::in_sequence(&packed_[packet * width * X_.cols]);
    pack(packet, scratch.data());
    return {scratch.data(), is_reordered() ? scratch.data() : X_.row(last_place(packet))};
  }

  /// A row of the packet just read, from the copy of it that is in the cache.
  const T* reread(Index place, Buffer<T>& scratch) const {
    if (!is_packed()) return values_at(place);
    constexpr Index panel = panel_width<T>;
    const T* first = &packed_[place / panel * panel * X_.cols + place % panel];
    for (Index j = 0; j < X_.cols; ++j) scratch[j] = first[j * panel];
    return scratch.data();
  }

  /// Asks memory for the start of a row.
  void fetch(Index place) const {
    const T* row = values_at(place);
    for (Index j = std::min(X_.cols, 4 * panel_width<T>) - 1; j > 0; j -= panel_width<T>)
      prefetch(row + j);
    prefetch(row);
  }

  /// The weighted sum over a packet's rows of values that are listed by place.
  double sum(Index packet, const T* values) const {
    const Index first = packet * width;
    if (weights_.empty()) return kernels<T>().sum(values + first, rows_in(packet));
    return std::transform_reduce(values + first, values + first + rows_in(packet),
                                 &placed_weights_[first], 0.0);
  }

 private:
  Index last_place(Index packet) const { return packet * width + rows_in(packet) - 1; }

  void pack(Index packet, T* out) const {
    if (is_reordered() && packet + 1 < size())
      for (Index place = (packet + 1) * width; place <= last_place(packet + 1); ++place)
        fetch(place);
    pack_panels([&](Index place) { return values_at(place); }, packet * width, X_.rows, X_.cols, 2,
                out);
  }

  const MatrixView<T> X_;
  const Weights weights_;
  Weights placed_weights_;
  const Context& context_;
  const bool copy_fits_;
  Buffer<Row> order_;
  Buffer<T> packed_;
  Buffer<double> weight_copy_;
};

}  // namespace covey::detail
