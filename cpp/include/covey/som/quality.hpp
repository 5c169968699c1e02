#pragma once

#include "covey/search/nearest.hpp"
#include "covey/som/lattice.hpp"

namespace covey {

struct MapErrors {
  double quantization;  // the mean distance from a row to its best unit
  double topographic;   // the share of rows whose best two units do not touch; diagonals touch
};

template <Real T>
MapErrors map_errors(MatrixView<T> X, MatrixView<T> units, const Lattice& lattice,
                     const Context& context = Context{}) {
  check_shape(X, "X");
  check_centers(units, X, "the map", context);
  std::vector<MapErrors> packets(ceil_div(X.rows, packet_width<T>));
  for_each_nearest(
      X, units, true, context,
      [&](Index first, Index count, const auto* best, const T* squares, const auto* second) {
        MapErrors& sums = packets[first / packet_width<T>];
        for (Index i = 0; i < count; ++i) {
          sums.quantization += std::sqrt(double(squares[i]));
          sums.topographic += lattice.squared_distance(best[i], second[i]) > 2.5;
        }
      });
  MapErrors all{0, 0};
  for (const MapErrors& sums : packets)
    all.quantization += sums.quantization, all.topographic += sums.topographic;
  return {all.quantization / double(X.rows), all.topographic / double(X.rows)};
}

/// Each unit's mean distance to the four or six units at distance 1 on the lattice.
template <Real T>
Matrix<double> umatrix(MatrixView<T> units, const Lattice& lattice) {
  lattice.check();
  require(units.rows == lattice.units(), "there are ", units.rows, " units for a lattice of ",
          lattice.units());
  Matrix<double> heights(lattice.rows, lattice.cols);
  for (Index unit = 0; unit < units.rows; ++unit) {
    double sum = 0, neighbours = -1;
    lattice.for_each_within(unit, 1, [&](Index other) {
      sum += std::sqrt(squared_distance(units.row(unit), units.row(other), units.cols)),
          ++neighbours;
    });
    heights.values[unit] = sum / std::max(1.0, neighbours);
  }
  return heights;
}

}  // namespace covey
