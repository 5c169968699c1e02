#pragma once

#include "covey/partition/assign/assigner.hpp"
#include "covey/partition/refine/refine.hpp"
#include "covey/partition/seeding.hpp"
#include "covey/stats/principal_axes.hpp"

/// Compares how the error falls with k in the data and in random clouds of the same spread
/// (Tibshirani, Walther and Hastie, 2001).
namespace covey::detail {

enum class CloudShape { gaussian, box };

/// The log of the share of the error that k cells leave, for each of the ascending ks.
template <class T>
std::vector<double> log_error_shares(MatrixView<T> X, std::span<const Index> ks, Random& random,
                                     const Context& context) {
  Assigner<T> assigner(X, {}, context);
  const double whole = single_cell(assigner, context).cells.error;
  std::vector<double> shares;
  for (const Index k : ks) {
    Matrix<T> start = seed(X, {}, k, Seeding::kmeans_plus_plus, random, context);
    const Fit<T> fit =
        refine(assigner, std::move(start), {.max_iter = 20, .tol = 1e-3}, hasty, random, context);
    shares.push_back(std::log(std::max(fit.cells.error / whole, 1e-300)));
  }
  return shares;
}

/// Random rows whose columns have exactly these variances.
template <class T>
Matrix<T> random_cloud(CloudShape shape, Index rows, std::span<const double> variances,
                       Random& random) {
  Matrix<T> cloud(rows, std::ssize(variances));
  std::vector<double> column(rows);
  for (Index j = 0; j < cloud.cols; ++j) {
    for (double& x : column) x = shape == CloudShape::box ? random.uniform() : random.normal();
    const double mean = std::reduce(column.begin(), column.end()) / double(rows);
    for (double& x : column) x -= mean;
    const double squares = std::transform_reduce(column.begin(), column.end(), column.begin(), 0.0);
    const double scale = std::sqrt(variances[j] * double(rows) / squares);
    for (Index i = 0; i < rows; ++i) cloud.row(i)[j] = T(column[i] * scale);
  }
  return cloud;
}

/// What log_error_shares gives for one k on random clouds.
struct Expected {
  double mean, deviation;
};

template <class T = float>
std::vector<Expected> expected_shares(CloudShape shape, Index rows,
                                      std::span<const double> variances, std::span<const Index> ks,
                                      Random& random, const Context& context) {
  constexpr Index clouds = 8;
  const Context::Stage stage(context, 0, 1);
  std::vector<double> sums(ks.size()), squares(ks.size());
  for (Index cloud = 0; cloud < clouds; ++cloud) {
    const std::vector<double> shares = log_error_shares(
        random_cloud<T>(shape, rows, variances, random).view(), ks, random, context);
    for (std::size_t i = 0; i < ks.size(); ++i) {
      sums[i] += shares[i];
      squares[i] += shares[i] * shares[i];
    }
  }
  std::vector<Expected> expected;
  for (std::size_t i = 0; i < ks.size(); ++i) {
    const double mean = sums[i] / clouds;
    const double variance = std::max(0.0, squares[i] / clouds - mean * mean);
    expected.push_back({.mean = mean, .deviation = std::sqrt(variance * (1 + 1.0 / clouds))});
  }
  return expected;
}

/// The clouds need no more rows than this to pin the error curve down.
inline constexpr Index cloud_rows = 2000;
/// The principal axes that are found one by one. A dozen centres spread along no more.
inline constexpr Index cloud_axes = 12;

/// The variance along every principal axis, as shares of the whole. The minor ones count as equal.
template <class T>
std::vector<double> variance_shares(MatrixView<T> X, const Context& context) {
  const Index leading = std::min(X.cols, cloud_axes);
  const PrincipalAxes axes = principal_axes(X, {}, leading, context);
  std::vector<double> shares = axes.variances;
  const double rest = axes.total_variance - std::reduce(shares.begin(), shares.end());
  shares.resize(X.cols, std::max(0.0, rest) / double(std::max<Index>(1, X.cols - leading)));
  for (double& share : shares) share /= axes.total_variance;
  return shares;
}

/// Some of the rows on their leading principal axes, with a total variance near 1.
template <class T>
Matrix<float> leading_components(MatrixView<T> X, const Context& context) {
  std::vector<Row> rows(std::min(X.rows, cloud_rows));
  for (Index i = 0; i < std::ssize(rows); ++i) rows[i] = Row(i * X.rows / std::ssize(rows));
  const Matrix<T> taken = take_rows(X, std::span<const Row>(rows));
  const Index count = std::min({X.cols, cloud_axes, taken.rows - 1});
  const PrincipalAxes axes = principal_axes(taken.view(), {}, count, context);
  const double unit = axes.total_variance > 0 ? 1 / std::sqrt(axes.total_variance) : 0;
  Matrix<float> components(taken.rows, count);
  context.parallel_for(taken.rows, double(count * X.cols), [&](Index begin, Index end) {
    std::vector<double> row(X.cols);
    for (Index i = begin; i < end; ++i) {
      for (Index j = 0; j < X.cols; ++j) row[j] = (taken.row(i)[j] - axes.mean[j]) * unit;
      for (Index a = 0; a < count; ++a)
        components.row(i)[a] =
            float(std::transform_reduce(row.begin(), row.end(), axes.axes.row(a), 0.0));
    }
  });
  return components;
}

inline std::vector<double> column_variances(const Matrix<float>& X) {
  std::vector<double> means(X.cols), variances(X.cols);
  for (Index i = 0; i < X.rows; ++i)
    for (Index j = 0; j < X.cols; ++j) means[j] += X.row(i)[j] / double(X.rows);
  for (Index i = 0; i < X.rows; ++i)
    for (Index j = 0; j < X.cols; ++j)
      variances[j] += std::pow(X.row(i)[j] - means[j], 2) / double(X.rows);
  return variances;
}

/// Whether a Gaussian or a uniform box with the data's covariance explains it: whether k-means
/// does no better on the data than on one of those, at any k.
template <class T>
bool is_one_cloud(MatrixView<T> sample, Random& random, const Context& context) {
  constexpr Index fewest_rows_of_a_cell = 3;
  std::vector<Index> ks{2, 3, 4, 6, 10};
  std::erase_if(ks, [&](Index k) { return k * fewest_rows_of_a_cell > sample.rows; });
  if (ks.empty()) return true;
  const Matrix<float> components = leading_components(sample, context);
  const std::vector<double> variances = column_variances(components);
  if (std::ranges::max(variances) == 0) return true;
  const Context::Stage stage(context, 0, 1);
  const std::vector<double> found = log_error_shares(components.view(), ks, random, context);

  const auto explains = [&](CloudShape shape) {
    // Eight clouds give only a rough deviation, and five ks give chance five tries.
    constexpr double deviations = 4, margin = 0.03;
    const std::vector<Expected> expected =
        expected_shares(shape, components.rows, variances, ks, random, context);
    for (std::size_t i = 0; i < ks.size(); ++i)
      if (found[i] < expected[i].mean - deviations * expected[i].deviation - margin) return false;
    return true;
  };
  return explains(CloudShape::box) || explains(CloudShape::gaussian);
}

}  // namespace covey::detail
