#include "convert.hpp"
#include "covey/distance/pairwise.hpp"

namespace covey::bindings {
namespace {

const Names<MetricKind> metrics{
    {"euclidean", MetricKind::euclidean},     {"sqeuclidean", MetricKind::sqeuclidean},
    {"cityblock", MetricKind::cityblock},     {"chebyshev", MetricKind::chebyshev},
    {"minkowski", MetricKind::minkowski},     {"canberra", MetricKind::canberra},
    {"cosine", MetricKind::cosine},           {"angular", MetricKind::angular},
    {"correlation", MetricKind::correlation}, {"hamming", MetricKind::hamming},
    {"jaccard", MetricKind::jaccard},         {"gower", MetricKind::gower}};

const Names<ColumnKind> column_kinds{{"numeric", ColumnKind::numeric},
                                     {"category", ColumnKind::category},
                                     {"presence", ColumnKind::presence}};

template <class T>
std::span<T> writable(py::array& out) {
  data_of<T>(out);
  return {static_cast<T*>(out.mutable_data()), std::size_t(out.size())};
}

py::object pdist_of(py::array X, py::object metric, py::array out, const Execution& execution) {
  return with_dtype(X, [&]<class T>(T) {
    run(execution, [X = matrix<T>(X), metric = to_metric(metric), out = writable<T>(out)](
                       const Context& context) { pdist(X, metric, out, context); });
    return out;
  });
}

py::object cdist_of(py::array A, py::array B, py::object metric, py::array out,
                    const Execution& execution) {
  return with_dtype(A, [&]<class T>(T) {
    run(execution,
        [A = matrix<T>(A), B = matrix<T>(B), metric = to_metric(metric),
         out = writable<T>(out)](const Context& context) { cdist(A, B, metric, out, context); });
    return out;
  });
}

py::object squareform_of(py::array D, const Execution& execution) {
  return with_dtype(D, [&]<class T>(T) {
    const auto convert = [&](auto input) {
      return to_numpy(
          run(execution, [&](const Context& context) { return squareform(input, context); }));
    };
    return D.ndim() == 1 ? convert(flat<T>(D)) : convert(matrix<T>(D));
  });
}

py::object is_distance_matrix(py::array X) {
  return with_dtype(X, [&]<class T>(T) { return py::bool_(looks_like_distances(matrix<T>(X))); });
}

}  // namespace

Metric to_metric(py::handle metric) {
  Metric converted{.kind = metrics[field<std::string>(metric, "kind")],
                   .p = field<double>(metric, "p"),
                   .column_weights = field<std::vector<double>>(metric, "column_weights")};
  for (const std::string& kind : field<std::vector<std::string>>(metric, "columns"))
    converted.columns.push_back(column_kinds[kind]);
  return converted;
}

void bind_distance(py::module_& module) {
  module.attr("METRICS") = metrics.list();
  define(module, "pdist", pdist_of, "X", "metric", "out", "execution");
  define(module, "cdist", cdist_of, "A", "B", "metric", "out", "execution");
  define(module, "squareform", squareform_of, "D", "execution");
  define(module, "looks_like_distances", is_distance_matrix, "X");
}

}  // namespace covey::bindings
