#pragma once

#include "covey/core/reduction.hpp"
#include "covey/kernels/extent.hpp"
#include "covey/kernels/panels.hpp"
#include "covey/stats/groups.hpp"
#include "covey/stats/outer_products.hpp"

/// Measures of a labelling. Labels are below the number of rows, and need not all be used.
namespace covey {

namespace detail {

/// The clusters' means and the grand mean, all measured from `origin`.
struct Means {
  std::vector<double> origin, grand;
  Matrix<double> of_group;

  template <class T>
  Means(MatrixView<T> X, const Groups& groups)
      : origin(exact_origin(X)), grand(X.cols), of_group(groups.count(), X.cols) {
    for (Index i = 0; i < X.rows; ++i)
      kernels<ScanKernels<T>>().add_scaled(X.row(i), origin.data(), 1, X.cols,
                                           of_group.row(groups.of_row[i]));
    for (Index g = 0; g < groups.count(); ++g)
      for (Index j = 0; j < X.cols; ++j) {
        grand[j] += of_group.row(g)[j] / double(X.rows);
        of_group.row(g)[j] /= double(groups.size(g));
      }
  }

  template <class T>
  void residual(const T* row, Index group, double* out) const {
    for (Index j = 0; j < of_group.cols; ++j)
      out[j] = (row[j] - origin[j]) - of_group.row(group)[j];
  }

  /// Each row's squared distance to its cluster's mean.
  template <class T>
  Buffer<double> squared_residuals(MatrixView<T> X, const Groups& groups,
                                   const Context& context) const {
    Buffer<double> squares(X.rows);
    context.parallel_for(X.rows, double(X.cols), [&](Index begin, Index end) {
      std::vector<double> r(X.cols);
      for (Index i = begin; i < end; ++i) {
        residual(X.row(i), groups.of_row[i], r.data());
        squares[i] = std::transform_reduce(r.begin(), r.end(), r.begin(), 0.0);
      }
    });
    return squares;
  }
};

template <class T>
Groups checked_groups(MatrixView<T> X, LabelSpan labels, const Context& context) {
  const double magnitude = check_finite(X, "X", context);
  check_overflow<double>(magnitude, double(X.rows) * double(X.cols), true, "X");
  check_underflow<double>(magnitude, "X");
  return Groups(labels, X.rows);
}

/// What the scores that compare clusters start from.
struct Spread {
  Groups groups;
  Means means;
  Buffer<double> squares;
};

template <class T>
Spread spread_of(MatrixView<T> X, LabelSpan labels, const char* score, const Context& context) {
  Groups groups = checked_groups(X, labels, context);
  groups.require_comparable(score);
  Means means(X, groups);
  Buffer<double> squares = means.squared_residuals(X, groups, context);
  return {.groups = std::move(groups), .means = std::move(means), .squares = std::move(squares)};
}

inline double variance_ratio(double between, double within, double rows, Index k) {
  return between == 0 ? 0 : between / double(k - 1) / (within / (rows - double(k)));
}

}  // namespace detail

/// The scatter matrices W, B and T = W + B.
struct Scatter {
  Matrix<double> within, between, total;
};

/// Of the clusters that the labels make. It takes memory for a few matrices of X.cols squared.
template <Real T>
Scatter scatter(MatrixView<T> X, LabelSpan labels, const Context& context = Context{}) {
  const detail::Groups groups = detail::checked_groups(X, labels, context);
  const detail::Means means(X, groups);
  const Index d = X.cols;
  const double cells = double(d) * double(d);
  // A shard's own matrix should weigh little beside its rows.
  const detail::Reduction reduction(
      X.rows, {.work = double(X.rows) * cells / 8, .per_state = cells * double(d + 64) / 16},
      context, 16);
  detail::require_memory(double(reduction.shards() + 4) * cells * sizeof(double),
                         "the scatter matrices");
  Scatter result{.within = detail::zeros<double>(d, d, context),
                 .between = detail::zeros<double>(d, d, context),
                 .total = Matrix<double>::uninitialized(d, d)};
  reduction.run([&] { return detail::OuterProducts(d, context); },
                [&](detail::OuterProducts& part, Index begin, Index end) {
                  for (Index i = begin; i < end; ++i)
                    means.residual(X.row(i), groups.of_row[i], part.next());
                },
                [&](detail::OuterProducts& part) { part.add_to(result.within); });
  detail::OuterProducts of_means(d, context);
  for (Index g = 0; g < groups.count(); ++g) {
    double* offset = of_means.next();
    for (Index j = 0; j < d; ++j)
      offset[j] = (means.of_group.row(g)[j] - means.grand[j]) * std::sqrt(double(groups.size(g)));
  }
  of_means.add_to(result.between);
  context.parallel_for(d * d, 1, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      result.total.values[i] = result.within.values[i] + result.between.values[i];
  });
  return result;
}

/// Between-cluster over within-cluster variance. Higher is better.
template <Real T>
double calinski_harabasz(MatrixView<T> X, LabelSpan labels, const Context& context = Context{}) {
  const auto [groups, means, squares] = detail::spread_of(X, labels, "calinski_harabasz", context);
  double between = 0;
  for (Index g = 0; g < groups.count(); ++g)
    between += double(groups.size(g)) *
               detail::squared_distance(means.of_group.row(g), means.grand.data(), X.cols);
  return detail::variance_ratio(between, std::reduce(squares.begin(), squares.end()),
                                double(X.rows), groups.count());
}

/// The mean over clusters of the worst ratio of two clusters' radii to their distance. Lower is
/// better. It is infinite if two spread clusters have the same mean.
template <Real T>
double davies_bouldin(MatrixView<T> X, LabelSpan labels, const Context& context = Context{}) {
  const detail::Spread spread = detail::spread_of(X, labels, "davies_bouldin", context);
  const detail::Groups& groups = spread.groups;
  const Matrix<double>& means = spread.means.of_group;
  const Index k = groups.count();
  std::vector<double> radii(k), worst(k);
  for (Index i = 0; i < X.rows; ++i)
    radii[groups.of_row[i]] += std::sqrt(spread.squares[i]) / double(groups.size(groups.of_row[i]));
  const detail::Panels<double> panels(means.view(), context);
  context.parallel_for(k, double(k * (X.cols + 16)) / 8, [&](Index begin, Index end) {
    Buffer<double> apart(k);
    for (Index a = begin; a < end; ++a) {
      detail::squared_distances(means.row(a), panels, k, X.cols, apart.data());
      for (Index b = 0; b < k; ++b)
        if (b != a && radii[a] + radii[b] > 0)
          worst[a] = std::max(worst[a], (radii[a] + radii[b]) / std::sqrt(apart[b]));
    }
  });
  return std::reduce(worst.begin(), worst.end()) / double(k);
}

/// Hubert and Arabie's agreement of two labellings: 1 if they are the same, about 0 by chance.
inline double adjusted_rand(LabelSpan first, LabelSpan second) {
  const Index n = std::ssize(first);
  detail::require(n > 0, "the labels are empty");
  const detail::Groups a(first, n), b(second, n);
  Index in_both = 0, in_a = 0, in_b = 0;
  std::vector<Row> shared(b.count());
  for (Index g = 0; g < a.count(); ++g) {
    const auto rows = std::span(a.rows).subspan(a.starts[g], a.size(g));
    for (const Row row : rows) {
      in_both += shared[b.of_row[row]];
      ++shared[b.of_row[row]];
    }
    for (const Row row : rows) shared[b.of_row[row]] = 0;
    in_a += a.size(g) * (a.size(g) - 1) / 2;
  }
  for (Index g = 0; g < b.count(); ++g) in_b += b.size(g) * (b.size(g) - 1) / 2;
  if (in_both == in_a && in_both == in_b) return 1;
  const double expected = double(in_a) * double(in_b) / double(n * (n - 1) / 2);
  return (double(in_both) - expected) / (double(in_a + in_b) / 2 - expected);
}

}  // namespace covey
