#include "convert.hpp"
#include "covey/distance/pairwise.hpp"
#include "covey/stats/standardize.hpp"

namespace covey::bindings {
namespace {

template <class T>
std::span<T> writable(py::array& out) {
  data_of<T>(out);
  return {static_cast<T*>(out.mutable_data()), std::size_t(out.size())};
}

}  // namespace

void bind_distance(py::module_& module) {
  module.def("pdist", [](py::array X, const MetricArguments& metric, py::array out,
                         const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      run(execution, [&, X = matrix<T>(X), out = writable<T>(out)](const Context& context) {
        pdist(X, to_metric(metric), out, context);
      });
      return out;
    });
  });
  module.def("cdist", [](py::array A, py::array B, const MetricArguments& metric, py::array out,
                         const Execution& execution) {
    return with_dtype(A, [&]<class T>(T) {
      run(execution, [&, A = matrix<T>(A), B = matrix<T>(B), out = writable<T>(out)](
                         const Context& context) { cdist(A, B, to_metric(metric), out, context); });
      return out;
    });
  });
  module.def("squareform", [](py::array D, const Execution& execution) {
    return with_dtype(D, [&]<class T>(T) {
      const auto convert = [&](auto input) {
        return to_numpy(
            run(execution, [&](const Context& context) { return squareform(input, context); }));
      };
      return D.ndim() == 1 ? convert(flat<T>(D)) : convert(matrix<T>(D));
    });
  });
  module.def("looks_like_distances", [](py::array X) {
    return with_dtype(X, [&]<class T>(T) { return py::bool_(looks_like_distances(matrix<T>(X))); });
  });
  module.def("column_scales", [](py::array X, int method, const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      auto scales = run(execution, [&, X = matrix<T>(X)](const Context& context) {
        return column_scales(X, enumerator<Scaling>(method), context);
      });
      return py::make_tuple(to_numpy(std::move(scales.center)), to_numpy(std::move(scales.scale)));
    });
  });
  module.def("standardize", [](py::array X, std::vector<double> center, std::vector<double> scale,
                               const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      return to_numpy(run(execution, [&, X = matrix<T>(X)](const Context& context) {
        return standardize(X, ColumnScales{center, scale}, context);
      }));
    });
  });
}

}  // namespace covey::bindings
