#include "covey/som/som.hpp"

#include "covey/som/lvq.hpp"
#include "covey/som/quality.hpp"
#include "remote_source.hpp"

namespace covey::bindings {
namespace {

const Names<Neighbourhood> neighbourhoods{{"gaussian", Neighbourhood::gaussian},
                                          {"bubble", Neighbourhood::bubble}};
const Names<SomMode> modes{{"batch", SomMode::batch}, {"online", SomMode::online}};
const Names<SomStart> starts{{"pca", SomStart::pca}, {"random", SomStart::random}};

/// From a covey.maps.lattice.Lattice.
Lattice to_lattice(py::handle given) {
  const Lattice lattice{.rows = field<Index>(given, "rows"),
                        .cols = field<Index>(given, "cols"),
                        .hexagonal = field<bool>(given, "hexagonal"),
                        .toroidal = field<bool>(given, "toroidal")};
  lattice.check();
  return lattice;
}

Decay to_decay(py::handle given) {
  return {.start = field<double>(given, "start"), .end = field<double>(given, "end")};
}

py::object summarize_for_map(py::object X, std::uint64_t seed, const Execution& execution) {
  return with_dtype(X, [&]<class T>(T) {
    RemoteSource<T> source(X);
    return to_dict(run(
        execution, [&](const Context& context) { return map_summary<T>(source, seed, context); }));
  });
}

py::object shape_for(py::array X, const OptionalArray& sample_weight, bool hexagonal, bool toroidal,
                     const Execution& execution) {
  return with_dtype(X, [&]<class T>(T) {
    const Lattice lattice =
        run(execution, [&, X = matrix<T>(X), w = weights(sample_weight)](const Context& context) {
          return lattice_for(X, w, hexagonal, toroidal, context);
        });
    return py::dict("rows"_a = lattice.rows, "cols"_a = lattice.cols,
                    "hexagonal"_a = lattice.hexagonal, "toroidal"_a = lattice.toroidal);
  });
}

py::object untrained_units(py::array X, py::object lattice, const std::string& init,
                           const OptionalArray& sample_weight, std::uint64_t seed,
                           const Execution& execution) {
  const SomOptions options{
      .init = starts[init], .sample_weight = weights(sample_weight), .seed = seed};
  return with_dtype(X, [&]<class T>(T) {
    return to_numpy(run(
        execution, [&, X = matrix<T>(X), lattice = to_lattice(lattice)](const Context& context) {
          return initial_units(X, lattice, options, context);
        }));
  });
}

py::object fit_map(py::object X, py::object lattice, py::array start, const std::string& kernel,
                   const std::string& mode, std::optional<Index> epochs, py::object sigma,
                   py::object learning_rate, double tol, const OptionalArray& sample_weight,
                   std::uint64_t seed, const Execution& execution) {
  SomOptions options{.kernel = neighbourhoods[kernel],
                     .mode = modes[mode],
                     .epochs = epochs,
                     .tol = tol,
                     .sample_weight = weights(sample_weight),
                     .seed = seed};
  if (!sigma.is_none()) options.sigma = to_decay(sigma);
  if (!learning_rate.is_none()) options.learning_rate = to_decay(learning_rate);
  return with_rows(X, [&]<class T>(T, auto& rows) {
    Som<T> map = run(execution, [&, start = matrix<T>(start),
                                 lattice = to_lattice(lattice)](const Context& context) {
      return som(rows, lattice, start, options, context);
    });
    return py::dict("units"_a = to_numpy(std::move(map.weights)), "epochs"_a = map.epochs);
  });
}

py::array positions(py::object given) {
  const Lattice lattice = to_lattice(given);
  Matrix<double> places(lattice.units(), 2);
  for (Index unit = 0; unit < places.rows; ++unit) {
    places.row(unit)[0] = lattice.x(unit);
    places.row(unit)[1] = lattice.y(unit);
  }
  return to_numpy(std::move(places));
}

py::object umatrix_of(py::array units, py::object lattice) {
  return with_dtype(
      units, [&]<class T>(T) { return to_numpy(umatrix(matrix<T>(units), to_lattice(lattice))); });
}

py::object errors_of(py::array X, py::array units, py::object lattice, const Execution& execution) {
  return with_dtype(X, [&]<class T>(T) {
    const MapErrors errors = run(
        execution, [X = matrix<T>(X), units = matrix<T>(units), lattice = to_lattice(lattice)](
                       const Context& context) { return map_errors(X, units, lattice, context); });
    return py::dict("quantization"_a = errors.quantization, "topographic"_a = errors.topographic);
  });
}

py::object classes_of_units(py::array X, py::array classes, py::array units,
                            const Execution& execution) {
  return with_dtype(X, [&]<class T>(T) {
    return to_numpy(run(execution, [X = matrix<T>(X), classes = flat<Index>(classes),
                                    units = matrix<T>(units)](const Context& context) {
      return label_units(X, classes, units, context);
    }));
  });
}

py::object tuned_units(py::array X, py::array classes, py::array units, py::array unit_classes,
                       Index epochs, double learning_rate, std::uint64_t seed,
                       const Execution& execution) {
  const LvqOptions options{.epochs = epochs, .learning_rate = learning_rate, .seed = seed};
  return with_dtype(X, [&]<class T>(T) {
    return to_numpy(run(
        execution, [&, X = matrix<T>(X), classes = flat<Index>(classes), units = matrix<T>(units),
                    unit_classes = flat<Index>(unit_classes)](const Context& context) {
          return lvq(X, classes, units, unit_classes, options, context);
        }));
  });
}

}  // namespace

void bind_som(py::module_& module) {
  module.attr("NEIGHBOURHOODS") = neighbourhoods.list();
  module.attr("SOM_MODES") = modes.list();
  module.attr("SOM_STARTS") = starts.list();
  define(module, "map_summary", summarize_for_map, "X", "seed", "execution");
  define(module, "lattice_for", shape_for, "X", "sample_weight", "hexagonal", "toroidal",
         "execution");
  define(module, "initial_units", untrained_units, "X", "lattice", "init", "sample_weight", "seed",
         "execution");
  define(module, "som", fit_map, "X", "lattice", "start", "kernel", "mode", "epochs", "sigma",
         "learning_rate", "tol", "sample_weight", "seed", "execution");
  define(module, "positions", positions, "lattice");
  define(module, "umatrix", umatrix_of, "units", "lattice");
  define(module, "map_errors", errors_of, "X", "units", "lattice", "execution");
  define(module, "label_units", classes_of_units, "X", "classes", "units", "execution");
  define(module, "lvq", tuned_units, "X", "classes", "units", "unit_classes", "epochs",
         "learning_rate", "seed", "execution");
}

}  // namespace covey::bindings
