#include "check.hpp"

#include <covey/distance/pairwise.hpp>
#include <covey/stats/standardize.hpp>

using namespace covey;
using check::blobs;

namespace {

template <class T>
void check_forms_agree() {
  const check::Case type(check::type_name<T>);
  const auto X = blobs<T>(77, 19);
  const Buffer<T> D = pdist(X.view());
  std::vector<double> expected;
  for (Index i = 0; i < X.rows; ++i)
    for (Index j = i + 1; j < X.rows; ++j)
      expected.push_back(std::sqrt(detail::squared_distance(X.row(i), X.row(j), X.cols)));
  CHECK_NEAR(D, expected, 8 * std::numeric_limits<T>::epsilon());
  CHECK_EQUAL(squareform(squareform(std::span<const T>(D)).view()), D);
  for (int kind = 0; kind <= int(MetricKind::gower); ++kind) {
    const check::Case of_kind("metric ", kind);
    const Metric metric{.kind = MetricKind(kind), .p = 2.5};
    CHECK_EQUAL(squareform(cdist(X.view(), X.view(), metric).view()), pdist(X.view(), metric));
  }
  CHECK_REFUSED("empty", pdist(MatrixView<T>()));
}

}  // namespace

TEST(pdist_cdist_and_squareform_agree) {
  check_forms_agree<float>();
  check_forms_agree<double>();
}

TEST(scaling_by_range_spans_zero_to_one) {
  const Matrix<float> scaled = standardize(blobs<float>(77, 19).view(), Scaling::range);
  CHECK_EQUAL(std::ranges::min(scaled.values), 0);
  CHECK_EQUAL(std::ranges::max(scaled.values), 1);
}

TEST(a_cell_error_names_its_cell_in_fields) {
  auto X = blobs<double>(300, 7);
  X.row(211)[5] = std::nan("");
  X.row(250)[1] = detail::infinity<double>;
  const auto first = check::thrown_by<CellError>([&] { pdist(X.view()); });
  if (!CHECK(first.has_value())) return;
  CHECK_EQUAL(first->input, "X");
  CHECK_EQUAL(first->value, "NaN");
  CHECK_EQUAL(first->row, 211);
  CHECK_EQUAL(first->column, 5);
  CHECK_EQUAL(first->rule, "every value must be finite");
  CHECK_EQUAL(first->what(), "X has NaN at row 211, column 5; every value must be finite");

  // The rows are counted within the argument that holds the cell.
  const auto second = check::thrown_by<CellError>(
      [&] { cdist(MatrixView(X.row(0), 3, X.cols), MatrixView(X.row(240), 60, X.cols)); });
  if (!CHECK(second.has_value())) return;
  CHECK_EQUAL(second->input, "B");
  CHECK_EQUAL(second->value, "inf");
  CHECK_EQUAL(second->row, 10);
  CHECK_EQUAL(second->column, 1);
}
