#include "check.hpp"

#include <covey/som/lvq.hpp>
#include <covey/som/quality.hpp>
#include <covey/som/som.hpp>

using namespace covey;
using check::blobs;

TEST(maps_fit_their_rows) {
  const Context context(3);
  const auto X = blobs<double>(3000, 6);
  for (const SomMode mode : {SomMode::batch, SomMode::online}) {
    const check::Case of_mode(mode == SomMode::batch ? "batch" : "online");
    const Lattice lattice{
        .rows = 6, .cols = 7, .hexagonal = true, .toroidal = mode == SomMode::online};
    const Som<double> map = som(X.view(), lattice, {.mode = mode}, context);
    CHECK_LESS(map_errors(X.view(), map.weights.view(), lattice).quantization, 3);
  }
}

TEST(maps_have_a_umatrix_of_mean_distances_to_neighbours) {
  const double units[] = {0, 1, 4};
  CHECK_EQUAL(umatrix(MatrixView(units, 3, 1), {.rows = 1, .cols = 3}).values,
              std::vector{1, 2, 3});
}

TEST(maps_label_units_by_vote_or_by_the_nearest_row) {
  // Unit 0 has a majority, unit 1 a tie, and units 2 and 3 have no rows.
  const double units[] = {0, 10, 30, -30};
  const double rows[] = {-1, 0, 1, 11, 9};
  const Labels classes{0, 4, 4, 3, 2};
  CHECK_EQUAL(label_units(MatrixView(rows, 5, 1), classes, MatrixView(units, 4, 1)),
              Labels{4, 2, 3, 0});
  CHECK_REFUSED("5 rows",
                label_units(MatrixView(rows, 5, 1), Labels{0, 1}, MatrixView(units, 4, 1)));
}
