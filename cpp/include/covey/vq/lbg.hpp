#pragma once

#include "covey/partition/kmeans.hpp"

/// Codebooks by splitting (Linde, Buzo and Gray, 1980).
namespace covey {

/// How each level of splitting settles.
struct LbgOptions {
  bool refine = true;  // relocate useless codewords at the end
  double tol = 1e-4;   // see KMeansOptions
  Weights sample_weight = {};
  std::uint64_t seed = 0;
};

/// The codebook after one level of splitting.
struct LbgLevel {
  Index size;
  double distortion;  // the mean squared error per component
};

/// The vectors, and how the distortion fell on the way to them.
template <class T>
struct Codebook {
  Matrix<T> vectors;  // fewer than asked for if the data has fewer distinct rows
  std::vector<LbgLevel> history;
  double distortion() const { return history.back().distortion; }
};

namespace detail {

inline Codebook<float> narrowed(Codebook<double> wide) {
  return {.vectors = Matrix<float>(wide.vectors.view()), .history = std::move(wide.history)};
}

}  // namespace detail

/// A codebook of `size` vectors, from the mean on. Each level splits every cell, the last level
/// only the worst ones.
template <Real T>
Codebook<T> lbg(Source<T>& source, Index size, const LbgOptions& options = {},
                const Context& context = Context{}) {
  detail::require(size >= 1, "size must be at least 1, not ", size);
  detail::require(options.tol >= 0, "tol must be at least 0, not ", options.tol);
  // Refinement will move the codewords anyway, so the levels before it need not settle.
  const detail::Stop stop{.max_iter = 300, .tol = options.tol},
      level_stop = options.refine ? detail::brisk.after_split : stop;
  Codebook<T> book;
  Fit<T> fit = detail::single_cell(source, context);
  const double components = fit.cells.total_weight() * double(source.dims());
  for (Index before = 0; fit.centers.rows > before;) {
    before = fit.centers.rows;
    book.history.push_back({.size = before, .distortion = fit.cells.error / components});
    if (before == size) break;
    const Context::Stage stage(context, 0, 1);
    const Survey<T> survey = source.survey();
    fit = detail::lloyd(
        source, detail::split_cells(fit, survey, detail::greatest(survey.errors, size - before)),
        level_stop, context);
  }
  detail::Random random(options.seed);
  if (options.refine)
    fit = detail::lloyd(
        source,
        detail::refine(source, std::move(fit.centers), stop, detail::brisk, random, context)
            .centers,
        stop, context);
  book.history.back() = {.size = fit.centers.rows, .distortion = fit.cells.error / components};
  book.vectors = std::move(fit.centers);
  return book;
}

/// The same for rows in memory.
template <Real T>
Codebook<T> lbg(MatrixView<T> X, Index size, const LbgOptions& options = {},
                const Context& context = Context{}) {
  if constexpr (std::same_as<T, float>)
    if (needs_float64(X))
      return detail::narrowed(lbg(detail::widened(X).view(), size, options, context));
  detail::check_fit_input(X, options.sample_weight, 1, context);
  detail::Assigner<T> assigner(X, options.sample_weight, context);
  return lbg(assigner, size, options, context);
}

}  // namespace covey
