#include "covey/partition/choose_k.hpp"
#include "covey/partition/isodata.hpp"
#include "covey/vq/lbg.hpp"
#include "remote_source.hpp"

namespace covey::bindings {
namespace {

const Names<KMeansMethod> methods{{"lloyd", KMeansMethod::lloyd},
                                  {"macqueen", KMeansMethod::macqueen},
                                  {"hartigan", KMeansMethod::hartigan},
                                  {"exchange", KMeansMethod::exchange}};

const Names<Criterion> criteria{{"auto", Criterion::automatic},
                                {"knee", Criterion::knee},
                                {"silhouette", Criterion::silhouette},
                                {"calinski_harabasz", Criterion::calinski_harabasz},
                                {"gap", Criterion::gap}};

template <class T>
py::dict to_dict(Partition<T> partition) {
  return py::dict("labels"_a = to_numpy(std::move(partition.labels)),
                  "centers"_a = to_numpy(std::move(partition.centers)), "sse"_a = partition.sse,
                  "sizes"_a = to_numpy(std::move(partition.sizes)), "n_iter"_a = partition.n_iter,
                  "converged"_a = partition.converged);
}

/// A fit to rows that are elsewhere has no labels and no sizes yet.
template <class T>
py::dict to_dict(Fit<T> fit) {
  return py::dict("centers"_a = to_numpy(std::move(fit.centers)), "sse"_a = fit.cells.error,
                  "n_iter"_a = fit.n_iter, "converged"_a = fit.converged);
}

py::object fit_kmeans(py::object X, Index k, const OptionalArray& start, const std::string& method,
                      const std::optional<std::string>& init, std::optional<bool> refine,
                      Index n_init, Index max_iter, std::optional<double> tol,
                      const OptionalArray& sample_weight, std::uint64_t seed,
                      const Execution& execution) {
  const KMeansOptions options{.method = methods[method],
                              .init = init ? std::optional(seedings[*init]) : std::nullopt,
                              .refine = refine,
                              .n_init = n_init,
                              .max_iter = max_iter,
                              .tol = tol,
                              .sample_weight = weights(sample_weight),
                              .seed = seed};
  return with_rows(X, [&]<class T>(T, auto& rows) {
    const auto fit = [&](auto from) {
      return to_dict(run(
          execution, [&](const Context& context) { return kmeans(rows, from, options, context); }));
    };
    return start ? fit(matrix<T>(*start)) : fit(k);
  });
}

py::object summarize_chunk(py::array X, const OptionalArray& sample_weight, Index count,
                           const std::string& seeding, std::uint64_t seed,
                           const Execution& execution) {
  return with_dtype(X, [&]<class T>(T) {
    return bindings::to_dict(
        run(execution, [&, X = matrix<T>(X), w = weights(sample_weight)](const Context& context) {
          return summarize(X, w, count, seedings[seeding], seed, context);
        }));
  });
}

/// The Cells and the Survey of one chunk of a RemoteSource.
py::object step_on_chunk(py::array X, py::array centers, const OptionalArray& sample_weight,
                         const Execution& execution) {
  return with_dtype(X, [&]<class T>(T) {
    auto [cells, survey] = run(execution, [X = matrix<T>(X), centers = matrix<T>(centers),
                                           w = weights(sample_weight)](const Context& context) {
      check_points(X, "X", context, /*fitting=*/false);
      check_centers(centers, X.cols, "centers", context);
      require(w.empty() || std::ssize(w) == X.rows, "sample_weight must have one entry per row");
      Assigner<T> assigner(X, w, context, /*cache_bytes=*/0);
      Cells assigned = assigner.assign(centers);
      return std::pair(std::move(assigned), assigner.survey());
    });
    return py::dict("means"_a = to_numpy(std::move(cells.means)),
                    "weights"_a = to_numpy(std::move(cells.weights)), "error"_a = cells.error,
                    "errors"_a = to_numpy(std::move(survey.errors)),
                    "farthest"_a = to_numpy(std::move(survey.farthest)),
                    "reach"_a = to_numpy(std::move(survey.reach)));
  });
}

py::object nearest_centers(py::array X, py::array centers, const Execution& execution) {
  const auto label = [&](auto rows, auto to) {
    return to_numpy(
        run(execution, [&](const Context& context) { return predict(rows, to, context); }));
  };
  if (py::isinstance<py::array_t<std::uint8_t>>(X))
    return label(matrix<std::uint8_t>(X), matrix<float>(centers));
  return with_dtype(X, [&]<class T>(T) { return label(matrix<T>(X), matrix<T>(centers)); });
}

py::object fit_isodata(py::array X, Index k, const OptionalArray& start,
                       std::optional<double> min_size, std::optional<double> max_std,
                       std::optional<double> min_distance, std::optional<Index> max_merges,
                       Index max_iter, const OptionalArray& sample_weight, std::uint64_t seed,
                       const Execution& execution) {
  const IsodataOptions options{.min_size = min_size,
                               .max_std = max_std,
                               .min_distance = min_distance,
                               .max_merges = max_merges,
                               .max_iter = max_iter,
                               .sample_weight = weights(sample_weight),
                               .seed = seed};
  return with_dtype(X, [&]<class T>(T) {
    const auto fit = [&, X = matrix<T>(X)](auto from) {
      return run(execution,
                 [&](const Context& context) { return isodata(X, from, options, context); });
    };
    Isodata<T> result = start ? fit(matrix<T>(*start)) : fit(k);
    py::list history;
    for (const IsodataStep& step : result.history)
      history.append(py::dict("clusters"_a = step.clusters, "sse"_a = step.sse,
                              "discarded"_a = step.discarded, "split"_a = step.split,
                              "merged"_a = step.merged));
    return py::dict("partition"_a = to_dict(std::move(result.partition)), "history"_a = history,
                    "min_size"_a = result.min_size, "max_std"_a = result.max_std,
                    "min_distance"_a = result.min_distance);
  });
}

py::object choose(py::array X, const std::optional<std::vector<Index>>& ks,
                  const std::string& criterion, const OptionalArray& sample_weight,
                  std::uint64_t seed, const Execution& execution) {
  const ChooseKOptions options{
      .criterion = criteria[criterion], .sample_weight = weights(sample_weight), .seed = seed};
  return with_dtype(X, [&]<class T>(T) {
    KChoice<T> choice = run(execution, [&, X = matrix<T>(X)](const Context& context) {
      return ks ? choose_k(X, *ks, options, context) : choose_k(X, options, context);
    });
    py::list partitions;
    for (Partition<T>& partition : choice.partitions)
      partitions.append(to_dict(std::move(partition)));
    return py::dict("best"_a = choice.best, "knee"_a = choice.knee,
                    "scores"_a = to_numpy(std::move(choice.scores)), "partitions"_a = partitions,
                    "clustered"_a = choice.clustered, "groups"_a = choice.groups);
  });
}

py::object fit_codebook(py::object X, Index size, bool refine, double tol,
                        const OptionalArray& sample_weight, std::uint64_t seed,
                        const Execution& execution) {
  const LbgOptions options{
      .refine = refine, .tol = tol, .sample_weight = weights(sample_weight), .seed = seed};
  return with_rows(X, [&]<class T>(T, auto& rows) {
    Codebook<T> book =
        run(execution, [&](const Context& context) { return lbg(rows, size, options, context); });
    py::list history;
    for (const LbgLevel& level : book.history)
      history.append(py::dict("size"_a = level.size, "distortion"_a = level.distortion));
    return py::dict("vectors"_a = to_numpy(std::move(book.vectors)), "history"_a = history);
  });
}

bool is_too_coarse(py::array X) { return needs_float64(matrix<float>(X)); }

void check_sample_weight(py::array array) {
  check_weights(flat<double>(array), array.size(), /*allow_zero=*/true);
}

}  // namespace

void bind_partition(py::module_& module) {
  module.attr("KMEANS_METHODS") = methods.list();
  module.attr("SEEDINGS") = seedings.list();
  module.attr("CRITERIA") = criteria.list();
  module.attr("likely_valley") = likely_valley;
  define(module, "kmeans", fit_kmeans, "X", "k", "start", "method", "init", "refine", "n_init",
         "max_iter", "tol", "sample_weight", "seed", "execution");
  define(module, "summarize", summarize_chunk, "X", "sample_weight", "count", "seeding", "seed",
         "execution");
  define(module, "step", step_on_chunk, "X", "centers", "sample_weight", "execution");
  define(module, "predict", nearest_centers, "X", "centers", "execution");
  define(module, "needs_float64", is_too_coarse, "X");
  define(module, "check_weights", check_sample_weight, "sample_weight");
  define(module, "isodata", fit_isodata, "X", "k", "start", "min_size", "max_std", "min_distance",
         "max_merges", "max_iter", "sample_weight", "seed", "execution");
  define(module, "choose_k", choose, "X", "ks", "criterion", "sample_weight", "seed", "execution");
  define(module, "lbg", fit_codebook, "X", "size", "refine", "tol", "sample_weight", "seed",
         "execution");
}

}  // namespace covey::bindings
