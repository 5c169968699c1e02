#pragma once

#include <cmath>

#include "covey/core/context.hpp"
#include "covey/core/random.hpp"
#include "covey/stats/outer_products.hpp"

namespace covey::detail {

struct PrincipalAxes {
  std::vector<double> mean;
  Matrix<double> axes;  // unit rows, widest first; zero beyond the rank of the data
  std::vector<double> variances;
  double total_variance = 0;
};

/// The leading principal axes by subspace iteration, on a fixed sample if X is large. That is
/// accurate enough for a start or a picture, and quick beside any fit.
template <Real T>
PrincipalAxes principal_axes(MatrixView<T> X, Weights weights, Index count,
                             const Context& context = Context{}) {
  constexpr Index sample_values = 1 << 16, least_sample = 512, most_sample = 8192, iterations = 24;
  const Index d = X.cols;
  Random random(0);
  std::vector<Row> rows;
  const double keep =
      double(std::clamp(sample_values / d, least_sample, most_sample)) /
      double(weights.empty() ? X.rows
                             : std::ranges::count_if(weights, [](double w) { return w > 0; }));
  for (Row i = 0; i < X.rows; ++i)
    if (weight_of(weights, i) > 0 && random.uniform() < keep) rows.push_back(i);
  Matrix<double> sample(take_rows(X, std::span<const Row>(rows)).view());

  PrincipalAxes result{.mean = std::vector<double>(d),
                       .axes = Matrix<double>(count, d),
                       .variances = std::vector<double>(count)};
  const auto dot = [d](const double* a, const double* b) {
    return std::transform_reduce(a, a + d, b, 0.0);
  };
  const auto add = [d](double* sum, double factor, const double* a) {
    for (Index j = 0; j < d; ++j) sum[j] += factor * a[j];
  };
  double total = 0, largest = 0;
  for (const Row row : rows) total += weight_of(weights, row);
  for (Index i = 0; i < sample.rows; ++i)
    add(result.mean.data(), weight_of(weights, rows[i]) / total, sample.row(i));
  for (Index i = 0; i < sample.rows; ++i) {
    const double root = std::sqrt(weight_of(weights, rows[i]) / total);
    for (Index j = 0; j < d; ++j) {
      sample.row(i)[j] = (sample.row(i)[j] - result.mean[j]) * root;
      largest = std::max(largest, std::abs(sample.row(i)[j]));
    }
    result.total_variance += dot(sample.row(i), sample.row(i));
  }
  if (largest == 0) return result;
  for (double& x : sample.values) x /= largest;

  // With few columns it is cheaper to multiply the sample with itself once.
  Matrix<double> scatter;
  if (d <= count * iterations * 8 && d < sample.rows) {
    OuterProducts products(d, context);
    for (Index i = 0; i < sample.rows; ++i) std::copy_n(sample.row(i), d, products.next());
    scatter = Matrix<double>(d, d);
    products.add_to(scatter);
  }

  Random start(1);
  for (double& x : result.axes.values) x = start.uniform() - 0.5;
  for (Index iteration = 0; iteration < iterations; ++iteration) {
    Matrix<double> next(count, d);
    const Index factor_rows = scatter.rows > 0 ? d : sample.rows;
    context.parallel_for(count, double(factor_rows * d) / 2, [&](Index begin, Index end) {
      for (Index a = begin; a < end; ++a)
        for (Index i = 0; i < factor_rows; ++i)
          if (scatter.rows > 0)
            next.row(a)[i] = dot(scatter.row(i), result.axes.row(a));
          else
            add(next.row(a), dot(sample.row(i), result.axes.row(a)), sample.row(i));
    });
    for (Index a = 0; a < count; ++a) {
      for (Index b = 0; b < a; ++b) add(next.row(a), -dot(next.row(a), next.row(b)), next.row(b));
      const double length = std::sqrt(dot(next.row(a), next.row(a)));
      // Below this share of the variance, what is left after orthogonalizing is rounding.
      const bool real = length * largest * largest > 1e-12 * result.total_variance;
      result.variances[a] = real ? length * largest * largest : 0;
      for (Index j = 0; j < d; ++j) next.row(a)[j] = real ? next.row(a)[j] / length : 0;
    }
    result.axes = std::move(next);
  }
  return result;
}

}  // namespace covey::detail
