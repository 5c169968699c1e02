#pragma once

#include <cstdint>
#include <type_traits>

#include "covey/core/matrix.hpp"
#include "covey/distance/metric.hpp"

/// The whole interface between the algorithms and the SIMD code: plain structs and function
/// pointers, so that only search/simd/ is compiled once per instruction set.
namespace covey {

/// A panel holds this many points, dimension-major: one cache line per coordinate.
template <class T>
inline constexpr Index panel_width = 64 / sizeof(T);

/// A packet is two panels of rows that look for their nearest centres together.
template <class T>
inline constexpr Index packet_width = 2 * panel_width<T>;

/// The most candidates that one step of k-means++ tries.
inline constexpr Index max_candidates = 15;

/// A bubble takes in units at its very edge, whatever the rounding of their squared distance.
inline constexpr double bubble_margin = 1.0001;

/// An integer as wide as T, so that both fill the same lanes.
template <class T>
using Lane = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

/// Distances from some rows to the packed columns [begin, end).
template <class T>
struct Tile {
  MetricKind kind;
  T p;
  const T* column_weights;
  Index dims;
  const T* const* rows;
  Index row_count;
  const T* panels;
  Index begin, end;
  bool triangle;  // row r then starts at column begin + r
  T* const* out;  // where each row's first distance goes
};

template <class T>
struct Least {
  T value;
  Index index;  // the first with that value
};

template <class T>
struct Extent {
  T low, high;  // NaN if any value is not finite
};

/// One row of distances, offered to the running minima of the columns in other components.
template <class T>
struct Relaxation {
  const T* distances;
  Index count;
  Lane<T> row, component;
  const Lane<T>* components;
  T* best;
  Lane<T>* source;
};

/// The items outside a growing tree, which has just reached one more. The arrays are padded to four
/// panels, with items that lie at infinity.
template <class T>
struct Frontier {
  Index count;
  Lane<T> reached;
  T* gaps;  // from each to its nearest in the tree
  Lane<T>* sources;
};

/// From this dimension on, cuts and bounds along the axes no longer tell clusters apart.
inline constexpr Index oblique_from = 16;

struct TreeNode {
  Row left;  // odd, and the right child follows it; 0 for a leaf
  Row parent;
  Row begin, end;  // the slots below this node
  double low_tag, high_tag;
  double lightness;  // the largest below this node
};

/// A pair's cost is its squared distance, divided by the sum of the lightnesses if there are any.
/// Empty slots lie at infinity.
struct TreeView {
  const TreeNode* nodes;
  const Row* leaves;  // by panel
  const double* boxes;
  const double* panels;
  const double* tags;
  const double* lightness;
  Index dims;
};

/// Which points a search considers, by their tag beside the query's.
enum class Eligible { other_tags, lower_tags };

struct Neighbour {
  double cost;
  Row slot;      // -1 if none was met
  double floor;  // no eligible point costs less; equals `cost` unless a cap cut the search short
};

/// Replaces a cost by a dearer one that only the caller can work out.
struct Reprice {
  double (*call)(void* state, Row slot) = nullptr;
  void* state = nullptr;
};

template <class T>
struct Packet {
  const T* values;
  const T* trail;  // the memory a page past this will be wanted soon

  /// One of many that lie one after another.
  static Packet in_sequence(const T* values) { return {values, values}; }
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

/// Lists of due centres are written this many at a time, and so need as much room to spare.
inline constexpr Index due_padding = 8;

/// Per centre, a lower bound on how much farther it is than the own centre, for a whole packet.
template <class T>
struct Slack {
  T* slack;
  const T* drift;  // how far each centre has moved since the packet's last visit
  Row* due;        // scratch: the centres to look at
  T* scratch;      // packet_width values per centre, for a panel of centres more than there are
};

/// Float64 centres in float32, as (centre - origin) * scale, and room to score a packet by them.
struct Screen {
  const float* centers;  // each is followed by half its squared length, which is at most 1
  const double* origin;
  double scale;
  float *rows, *scores;  // scratch: a panel of rows, and a panel's width of scores per centre
  Row* ruled_out;        // scratch: the centres that are ruled out
  double* gaps;
};

/// One step of Kohonen's rule on packed units, fused with the search for the next row's unit.
template <class T>
struct OnlineStep {
  T* panels;  // the padding lies so far off that it never wins
  Index units, dims;
  Index rows, cols;
  T shift, spacing;   // of the odd rows, and between rows
  T width, height;    // where the lattice wraps around; infinite if it does not
  const T* counting;  // 0, 1, 2 and so on
  T *down, *pull;     // scratch, per row and per unit
  Index winner;
  T rate, sigma;
  bool bubble;
  bool backwards;  // alternate, so that a step starts with what is still in the cache
  const T* row;
  const T* next_row;
};

template <class T>
struct KernelTable {
  const char* instruction_set;

  // simd/tile.hpp
  void (*pack)(const T* const* rows, Index dims, T* panel);
  void (*tile)(const Tile<T>&);
  void (*add_outer_products)(const T* rows, Index count, Index dims, Index width, Index stride,
                             T* sum);

  // simd/scan.hpp
  Extent<T> (*extent)(const T* values, Index count);
  Least<T> (*least)(const T* values, const T* penalties, Index count);
  Least<T> (*relax)(const Relaxation<T>&);
  double (*sum)(const T* values, Index count);
  T (*dot)(const T* a, const T* b, Index count);
  void (*to_float32)(const T* values, const double* origin, double scale, Index count, float* out);
  void (*add_scaled)(const T* values, const double* origin, double weight, Index count,
                     double* sums);
  void (*min_plus)(const T* vector, Index count, const T* matrix, Index stride, Index width,
                   T* out);
  Index (*tally)(const Row* const* rows, Index row_count, const Row* sizes, Row size_factor,
                 Index count, Row* scores);
  Least<T> (*cheapest)(const T* panels, const T* lightness, Index count, Index dims, Index self,
                       T* scratch);
  Index (*narrow)(const Frontier<T>&, const T* distances);
  Index (*approach)(const Frontier<T>&, const T* point, const T* panels, Index dims);
  void (*common_bits)(const std::uint64_t* bits, const std::uint64_t* others, Index count,
                      Index words, Index* out);

  // simd/traverse.hpp
  void (*search_many)(const TreeView&, Eligible, const Row* slots, const double* caps, Index count,
                      double* scratch, Neighbour* out);
  Neighbour (*search_one)(const TreeView&, Row slot, const double* point, Reprice);

  // simd/assign.hpp
  void (*nearest)(const Assignment<T>&, Lane<T>* runners_up);
  Index (*find_due)(const Slack<T>&, Index k);
  Index (*reassign)(const Assignment<T>&, const Slack<T>&, Index due_count);
  std::uint32_t (*differences)(const Lane<T>* labels, const Lane<T>* others);
  void (*try_centers)(const T* packets, Index packet_count, const T* centers, Index count,
                      Index dims, const T* weights, T* distances, double* errors);

  // simd/screen.hpp
  Index (*reassign_screened)(const Assignment<double>&, const Slack<double>&, Index due_count,
                             const Screen&);

  // simd/online.hpp
  Index (*online_step)(const OnlineStep<T>&);
};

}  // namespace covey
