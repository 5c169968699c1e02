#pragma once

#include "covey/neighbors/dense_scan.hpp"
#include "covey/som/lattice.hpp"

namespace covey {

/// Lower is better in both.
struct MapErrors {
  double quantization;  // the mean distance from a row to its best unit
  double topographic;   // the share of rows whose best two units do not touch; diagonals touch
};

/// How closely the units fit the rows, and how well the lattice keeps their neighbourhoods.
template <Real T>
MapErrors map_errors(MatrixView<T> X, MatrixView<T> units, const Lattice& lattice,
                     const Context& context = Context{}) {
  detail::check_shape(X, "X");
  detail::check_centers(units, X.cols, "the map", context);
  std::vector<MapErrors> packets(detail::ceil_div(X.rows, detail::packet_width<T>));
  constexpr double touching =
      2.5;  // squared; above a diagonal's 2, and below the 3 of a second hexagon
  detail::for_each_nearest(
      X, units, /*with_runners_up=*/true, context, [&](const detail::NearestOfPacket<T>& found) {
        MapErrors& sums = packets[found.first_row / detail::packet_width<T>];
        for (Index i = 0; i < found.count; ++i) {
          sums.quantization += std::sqrt(double(found.squares[i]));
          sums.topographic +=
              lattice.squared_distance(found.labels[i], found.runners_up[i]) > touching;
        }
      });
  MapErrors all{};
  for (const MapErrors& sums : packets) {
    all.quantization += sums.quantization;
    all.topographic += sums.topographic;
  }
  return {.quantization = all.quantization / double(X.rows),
          .topographic = all.topographic / double(X.rows)};
}

/// Each unit's mean distance to the four or six units at distance 1 on the lattice.
template <Real T>
Matrix<double> umatrix(MatrixView<T> units, const Lattice& lattice) {
  lattice.check();
  detail::require(units.rows == lattice.units(), "there are ", units.rows,
                  " units for a lattice of ", lattice.units());
  Matrix<double> heights(lattice.rows, lattice.cols);
  for (Index unit = 0; unit < units.rows; ++unit) {
    double sum = 0, neighbours = -1;
    lattice.for_each_within(unit, 1, [&](Index other) {
      sum += std::sqrt(detail::squared_distance(units.row(unit), units.row(other), units.cols));
      ++neighbours;
    });
    heights.values[unit] = sum / std::max(1.0, neighbours);
  }
  return heights;
}

}  // namespace covey
