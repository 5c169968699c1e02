#pragma once

#include "covey/kernels/table.hpp"

/// The nearest centres for a packet of rows.
namespace covey::detail {

/// The most candidates that one step of k-means++ tries.
inline constexpr Index max_candidates = 15;

/// Lists of candidates are written this many at a time, and so need as much room to spare.
inline constexpr Index candidate_padding = 8;

template <class T>
struct Packet {
  const T* values;
  const void* trail;  // the memory a page past this will be wanted soon

  /// One of many that lie one after another.
  static Packet in_sequence(const T* values) { return {.values = values, .trail = values}; }
};

/// A packet of rows against row-major centres.
template <class T>
struct Assignment {
  Packet<T> packet;
  const T* centers;
  Index k, dims;
  T* distances;  // squared, one per row
  Lane<T>* labels;
};

/// Elkan's bounds, held for a whole packet. The arrays are padded to whole panels.
template <class T>
struct PacketBounds {
  T* lower_bounds;  // on how much farther each centre is than the rows' own; infinite in the
                    // padding
  const T* drift;   // how far each centre has moved since the packet's last visit
  Row* candidates;  // scratch: the centres to measure
  T* scratch;       // packet_width values per centre, for a panel of centres more than there are
};

template <class T>
struct NearestKernels {
  /// Measures every centre. The second nearest go to `runners_up` unless that is null.
  void (*nearest)(const Assignment<T>&, Lane<T>* runners_up);
};

template <class T>
struct AssignKernels {
  void (*nearest)(const Assignment<T>&);
  /// Takes each centre's drift off its bound, and lists those left with none, the packet's own
  /// centres among them. Returns 0 if none of those has moved: then nothing can have changed.
  Index (*find_candidates)(const PacketBounds<T>&, Index k);
  /// Measures the candidates, then any centre whose bound the rows' growing distances have used up,
  /// and renews their bounds. Returns how many it measured.
  Index (*reassign)(const Assignment<T>&, const PacketBounds<T>&, Index candidate_count);
  /// A bit for each row of a packet whose two labels differ.
  std::uint32_t (*differences)(const Lane<T>* labels, const Lane<T>* others);
  /// A step of greedy k-means++. Lowers `distances` to centre 0, which has been chosen, and sets
  /// errors[c] to the weighted error that would remain if centre c were chosen too.
  void (*try_centers)(const T* packets, Index packet_count, const T* centers, Index count,
                      Index dims, const T* weights, T* distances, double* errors);
};

}  // namespace covey::detail
