#include "convert.hpp"
#include "covey/stats/principal_axes.hpp"
#include "covey/stats/scores.hpp"
#include "covey/stats/silhouette.hpp"
#include "covey/stats/standardize.hpp"

namespace covey::bindings {
namespace {

const Names<Scaling> scalings{
    {"zscore", Scaling::zscore}, {"range", Scaling::range}, {"robust", Scaling::robust}};

py::object scales_of(py::array X, const std::string& method, const Execution& execution) {
  return with_dtype(X, [&]<class T>(T) {
    ColumnScales scales = run(execution, [&, X = matrix<T>(X)](const Context& context) {
      return column_scales(X, scalings[method], context);
    });
    return py::dict("center"_a = to_numpy(std::move(scales.center)),
                    "scale"_a = to_numpy(std::move(scales.scale)));
  });
}

py::object standardized(py::array X, std::vector<double> center, std::vector<double> scale,
                        const Execution& execution) {
  return with_dtype(X, [&]<class T>(T) {
    return to_numpy(run(execution, [&, X = matrix<T>(X)](const Context& context) {
      return standardize(X, ColumnScales{.center = center, .scale = scale}, context);
    }));
  });
}

py::object axes_of(py::array X, Index count) {
  return with_dtype(X, [&]<class T>(T) {
    PrincipalAxes pca =
        run(/*threads=*/0, py::none(), [&, X = matrix<T>(X)](const Context& context) {
          check_points(X, "X", context);
          return principal_axes(X, {}, count, context);
        });
    return py::dict("mean"_a = to_numpy(std::move(pca.mean)),
                    "axes"_a = to_numpy(std::move(pca.axes)),
                    "variances"_a = to_numpy(std::move(pca.variances)),
                    "total_variance"_a = pca.total_variance);
  });
}

py::object to_python(double score) { return py::float_(score); }

py::object to_python(Scatter matrices) {
  return py::dict("within"_a = to_numpy(std::move(matrices.within)),
                  "between"_a = to_numpy(std::move(matrices.between)),
                  "total"_a = to_numpy(std::move(matrices.total)));
}

/// Binds a function of (X, labels, context).
template <class Score>
void define_score(py::module_& module, const char* name, Score score) {
  const auto function = [=](py::array X, py::array labels, const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      return to_python(run(
          execution, [&, X = matrix<T>(X), labels = flat<Index>(labels)](const Context& context) {
            return score(X, labels, context);
          }));
    });
  };
  define(module, name, function, "X", "labels", "execution");
}

double agreement(py::array a, py::array b) {
  return run(/*threads=*/1, py::none(), [a = flat<Index>(a), b = flat<Index>(b)](const Context&) {
    return adjusted_rand(a, b);
  });
}

py::object silhouettes(py::array X, py::array labels, py::object metric,
                       const Execution& execution) {
  const auto score = [&](auto... input) {
    return to_numpy(run(
        execution, [&](const Context& context) { return silhouette_samples(input..., context); }));
  };
  return with_dtype(X, [&]<class T>(T) {
    return X.ndim() == 1 ? score(flat<T>(X), flat<Index>(labels))
                         : score(matrix<T>(X), flat<Index>(labels), to_metric(metric));
  });
}

}  // namespace

void bind_stats(py::module_& module) {
  module.attr("SCALINGS") = scalings.list();
  define(module, "column_scales", scales_of, "X", "method", "execution");
  define(module, "standardize", standardized, "X", "center", "scale", "execution");
  define(module, "principal_axes", axes_of, "X", "count");
  define_score(module, "calinski_harabasz",
               [](const auto&... input) { return calinski_harabasz(input...); });
  define_score(module, "davies_bouldin",
               [](const auto&... input) { return davies_bouldin(input...); });
  define_score(module, "scatter", [](const auto&... input) { return scatter(input...); });
  define(module, "adjusted_rand", agreement, "a", "b");
  define(module, "silhouette_samples", silhouettes, "X", "labels", "metric", "execution");
}

}  // namespace covey::bindings
