#include "covey/som/som.hpp"

#include "covey/som/lvq.hpp"
#include "covey/som/quality.hpp"
#include "remote_source.hpp"

namespace covey::bindings {
namespace {

using LatticeArguments = std::tuple<Index, Index, bool, bool>;
using Range = std::optional<std::pair<double, double>>;
using SomArguments =
    std::tuple<int, int, int, std::optional<Index>, Range, Range, double, std::uint64_t>;

Lattice to_lattice(const LatticeArguments& arguments) {
  const auto& [rows, cols, hexagonal, toroidal] = arguments;
  const Lattice lattice{rows, cols, hexagonal, toroidal};
  lattice.check();
  return lattice;
}

SomOptions to_options(const SomArguments& arguments, const OptionalArray& sample_weight) {
  const auto& [kernel, mode, init, epochs, sigma, rate, tol, seed] = arguments;
  SomOptions options{.kernel = enumerator<Neighbourhood>(kernel),
                     .mode = enumerator<SomMode>(mode),
                     .init = enumerator<SomStart>(init),
                     .epochs = epochs,
                     .tol = tol,
                     .sample_weight = weights(sample_weight),
                     .seed = seed};
  if (sigma) options.sigma = {sigma->first, sigma->second};
  if (rate) options.learning_rate = {rate->first, rate->second};
  return options;
}

}  // namespace

void bind_som(py::module_& module) {
  module.def("lattice_for", [](py::array X, const OptionalArray& sample_weight, bool hexagonal,
                               bool toroidal, const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      const Lattice lattice =
          run(execution, [&, X = matrix<T>(X), w = weights(sample_weight)](const Context& context) {
            return lattice_for(X, w, hexagonal, toroidal, context);
          });
      return py::make_tuple(lattice.rows, lattice.cols);
    });
  });
  module.def("initial_units", [](py::array X, const LatticeArguments& lattice,
                                 const SomArguments& arguments, const OptionalArray& sample_weight,
                                 const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      return to_numpy(
          run(execution, [&, X = matrix<T>(X),
                          options = to_options(arguments, sample_weight)](const Context& context) {
            return initial_units(X, to_lattice(lattice), options, context);
          }));
    });
  });
  module.def("som", [](py::object X, const LatticeArguments& lattice, py::array start,
                       const SomArguments& arguments, const OptionalArray& sample_weight,
                       const Execution& execution) {
    return with_rows(X, [&]<class T>(T, auto& rows) {
      Som<T> map =
          run(execution, [&, start = matrix<T>(start),
                          options = to_options(arguments, sample_weight)](const Context& context) {
            return som(rows, to_lattice(lattice), start, options, context);
          });
      return py::make_tuple(to_numpy(std::move(map.weights)), map.epochs);
    });
  });
  module.def("positions", [](const LatticeArguments& arguments) {
    const Lattice lattice = to_lattice(arguments);
    Matrix<double> places(lattice.units(), 2);
    for (Index unit = 0; unit < places.rows; ++unit) {
      places.row(unit)[0] = lattice.x(unit);
      places.row(unit)[1] = lattice.y(unit);
    }
    return to_numpy(std::move(places));
  });
  module.def("umatrix", [](py::array units, const LatticeArguments& lattice) {
    return with_dtype(units, [&]<class T>(T) {
      return to_numpy(umatrix(matrix<T>(units), to_lattice(lattice)));
    });
  });
  module.def("map_errors", [](py::array X, py::array units, const LatticeArguments& lattice,
                              const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      const MapErrors errors =
          run(execution, [&, X = matrix<T>(X), units = matrix<T>(units)](const Context& context) {
            return map_errors(X, units, to_lattice(lattice), context);
          });
      return py::make_tuple(errors.quantization, errors.topographic);
    });
  });
  module.def("lvq", [](py::array X, py::array classes, py::array units, py::array unit_classes,
                       Index epochs, double rate, std::uint64_t seed, const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      return to_numpy(run(
          execution, [&, X = matrix<T>(X), classes = flat<Index>(classes), units = matrix<T>(units),
                      unit_classes = flat<Index>(unit_classes)](const Context& context) {
            return lvq(X, classes, units, unit_classes, {epochs, rate, seed}, context);
          }));
    });
  });
  module.def("principal_axes", [](py::array X, Index count) {
    return with_dtype(X, [&]<class T>(T) {
      PrincipalAxes pca = run({0, py::none()}, [&, X = matrix<T>(X)](const Context& context) {
        check_points(X, "X", context);
        return principal_axes(X, {}, count, context);
      });
      return py::make_tuple(to_numpy(std::move(pca.mean)), to_numpy(std::move(pca.axes)),
                            to_numpy(std::move(pca.variances)), pca.total_variance);
    });
  });
}

}  // namespace covey::bindings
