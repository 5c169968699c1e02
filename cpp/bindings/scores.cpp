#include "covey/stats/scores.hpp"
#include "convert.hpp"
#include "covey/stats/silhouette.hpp"

namespace covey::bindings {
namespace {

/// Binds a function of (X, labels, context) whose result goes through `convert`.
template <class Score, class Convert>
void bind_score(py::module_& module, const char* name, Score score, Convert convert) {
  module.def(name, [=](py::array X, py::array labels, const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      return convert(run(
          execution, [&, X = matrix<T>(X), labels = flat<Index>(labels)](const Context& context) {
            return score(X, labels, context);
          }));
    });
  });
}

}  // namespace

void bind_scores(py::module_& module) {
  const auto number = [](double value) { return py::float_(value); };
  bind_score(
      module, "calinski_harabasz",
      [](const auto&... arguments) { return calinski_harabasz(arguments...); }, number);
  bind_score(
      module, "davies_bouldin",
      [](const auto&... arguments) { return davies_bouldin(arguments...); }, number);
  bind_score(
      module, "scatter", [](const auto&... arguments) { return scatter(arguments...); },
      [](Scatter result) {
        return py::make_tuple(to_numpy(std::move(result.within)),
                              to_numpy(std::move(result.between)),
                              to_numpy(std::move(result.total)));
      });
  module.def("adjusted_rand", [](py::array a, py::array b) {
    return run({1, py::none()}, [a = flat<Index>(a), b = flat<Index>(b)](const Context&) {
      return adjusted_rand(a, b);
    });
  });
  module.def("silhouette_samples", [](py::array X, py::array labels, const MetricArguments& metric,
                                      const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      const auto score = [&](auto... input) {
        return to_numpy(run(execution, [&](const Context& context) {
          return silhouette_samples(input..., context);
        }));
      };
      return X.ndim() == 1 ? score(flat<T>(X), flat<Index>(labels))
                           : score(matrix<T>(X), flat<Index>(labels), to_metric(metric));
    });
  });
}

}  // namespace covey::bindings
