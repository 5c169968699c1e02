#include "covey/partition/choose_k.hpp"
#include "covey/partition/isodata.hpp"
#include "covey/vq/lbg.hpp"
#include "remote_source.hpp"

namespace covey::bindings {
namespace {

template <class T>
py::tuple to_tuple(Partition<T> partition) {
  return py::make_tuple(
      to_numpy(std::move(partition.labels)), to_numpy(std::move(partition.centers)), partition.sse,
      to_numpy(std::move(partition.sizes)), partition.n_iter, partition.converged);
}

using KMeansArguments = std::tuple<int, std::optional<int>, std::optional<bool>, Index, Index,
                                   std::optional<double>, std::uint64_t>;

KMeansOptions to_options(const KMeansArguments& arguments, const OptionalArray& sample_weight) {
  const auto& [method, init, refine, n_init, max_iter, tol, seed] = arguments;
  return {enumerator<KMeansMethod>(method),
          init ? std::optional(enumerator<Seeding>(*init)) : std::nullopt,
          refine,
          n_init,
          max_iter,
          tol,
          weights(sample_weight),
          seed};
}

void bind_kmeans(py::module_& module) {
  module.def("kmeans", [](py::array X, Index k, const OptionalArray& start,
                          const KMeansArguments& arguments, const OptionalArray& sample_weight,
                          const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      const auto fit = [&, X = matrix<T>(X),
                        options = to_options(arguments, sample_weight)](auto from) {
        return to_tuple(run(
            execution, [&](const Context& context) { return kmeans(X, from, options, context); }));
      };
      return start ? fit(matrix<T>(*start)) : fit(k);
    });
  });
  module.def("kmeans_of_chunks", [](py::object chunks, py::array start,
                                    const KMeansArguments& arguments, const Execution& execution) {
    return with_dtype(start, [&]<class T>(T) {
      RemoteSource<T> source(chunks);
      Fit<T> fit = run(execution, [&, start = matrix<T>(start)](const Context& context) {
        return kmeans(source, start, to_options(arguments, {}), context);
      });
      return py::make_tuple(to_numpy(std::move(fit.centers)), fit.cells.error, fit.n_iter,
                            fit.converged);
    });
  });
  module.def("initial_centers", [](py::array X, Index k, const KMeansArguments& arguments,
                                   const OptionalArray& sample_weight, const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      return to_numpy(
          run(execution,
              [X = matrix<T>(X), k, options = to_options(arguments, sample_weight)](
                  const Context& context) { return initial_centers(X, k, options, context); }));
    });
  });
  module.def("needs_float64", [](py::array X) { return needs_float64(matrix<float>(X)); });
  module.def("check_weights",
             [](py::array array) { check_weights(flat<double>(array), array.size(), true); });
  module.def("predict", [](py::array X, py::array centers, const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      return to_numpy(
          run(execution, [X = matrix<T>(X), centers = matrix<T>(centers)](const Context& context) {
            return predict(X, centers, context);
          }));
    });
  });
  module.def("step", [](py::array X, py::array centers, const OptionalArray& sample_weight,
                        const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      auto [cells, survey] = run(execution, [X = matrix<T>(X), centers = matrix<T>(centers),
                                             w = weights(sample_weight)](const Context& context) {
        check_points(X, "X", context, false);
        check_centers(centers, X.cols, "centers", context);
        require(w.empty() || std::ssize(w) == X.rows, "sample_weight must have one entry per row");
        Assigner<T> assigner(X, w, context, 0);
        Cells assigned = assigner.assign(centers);
        return std::pair(std::move(assigned), assigner.survey());
      });
      return py::make_tuple(to_numpy(std::move(cells.means)), to_numpy(std::move(cells.weights)),
                            cells.error, to_numpy(std::move(survey.errors)),
                            to_numpy(std::move(survey.farthest)),
                            to_numpy(std::move(survey.reach)));
    });
  });
}

}  // namespace

void bind_partition(py::module_& module) {
  bind_kmeans(module);
  module.attr("likely_valley") = detail::likely_valley;
  module.def("isodata", [](py::array X, Index k, const OptionalArray& start,
                           std::optional<double> min_size, std::optional<double> max_std,
                           std::optional<double> min_distance, std::optional<Index> max_merges,
                           Index max_iter, const OptionalArray& sample_weight, std::uint64_t seed,
                           const Execution& execution) {
    const IsodataOptions options{
        min_size, max_std, min_distance, max_merges, max_iter, weights(sample_weight), seed};
    return with_dtype(X, [&]<class T>(T) {
      const auto fit = [&, X = matrix<T>(X)](auto from) {
        return run(execution,
                   [&](const Context& context) { return isodata(X, from, options, context); });
      };
      Isodata<T> result = start ? fit(matrix<T>(*start)) : fit(k);
      py::list history;
      for (const IsodataStep& step : result.history)
        history.append(
            py::make_tuple(step.clusters, step.sse, step.discarded, step.split, step.merged));
      return py::make_tuple(to_tuple(std::move(result.partition)), history,
                            py::make_tuple(result.min_size, result.max_std, result.min_distance));
    });
  });
  module.def("choose_k", [](py::array X, const std::optional<std::vector<Index>>& ks, int criterion,
                            const OptionalArray& sample_weight, std::uint64_t seed,
                            const Execution& execution) {
    const ChooseKOptions options{enumerator<Criterion>(criterion), weights(sample_weight), seed};
    return with_dtype(X, [&]<class T>(T) {
      KChoice<T> choice = run(execution, [&, X = matrix<T>(X)](const Context& context) {
        return ks ? choose_k(X, *ks, options, context) : choose_k(X, options, context);
      });
      py::list partitions;
      for (Partition<T>& partition : choice.partitions)
        partitions.append(to_tuple(std::move(partition)));
      return py::make_tuple(choice.best, choice.knee, to_numpy(std::move(choice.scores)),
                            partitions, choice.clustered, choice.groups);
    });
  });
  module.def("lbg", [](py::object X, Index size, bool refine, double tol,
                       const OptionalArray& sample_weight, std::uint64_t seed,
                       const Execution& execution) {
    const LbgOptions options{refine, tol, weights(sample_weight), seed};
    return with_rows(X, [&]<class T>(T, auto& rows) {
      Codebook<T> book =
          run(execution, [&](const Context& context) { return lbg(rows, size, options, context); });
      py::list history;
      for (const LbgLevel& level : book.history)
        history.append(py::make_tuple(level.size, level.distortion));
      return py::make_tuple(to_numpy(std::move(book.vectors)), history);
    });
  });
}

}  // namespace covey::bindings
