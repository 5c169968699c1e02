#include "convert.hpp"
#include "covey/hierarchy/cophenetic.hpp"
#include "covey/hierarchy/divisive/diana.hpp"
#include "covey/hierarchy/linkage.hpp"
#include "covey/hierarchy/nearest_cluster.hpp"
#include "covey/hierarchy/optimal_order.hpp"

namespace covey::bindings {
namespace {

/// Runs job(tree, context) on a linkage matrix, which is checked first.
template <class Job>
auto on_tree(const py::array& Z, const Execution& execution, Job job) {
  return run(execution, [&, Z = matrix<double>(Z)](const Context& context) {
    return job(LinkageView(Z), context);
  });
}

const Execution serial() { return {1, py::none()}; }

}  // namespace

void bind_hierarchy(py::module_& module) {
  module.def("linkage", [](py::array X, int method, const MetricArguments& metric,
                           const OptionalArray& sample_weight, double gini_threshold,
                           const Execution& execution) {
    const LinkageOptions options{enumerator<LinkageMethod>(method), to_metric(metric),
                                 weights(sample_weight), gini_threshold};
    return with_dtype(X, [&]<class T>(T) {
      const auto build = [&](auto input) {
        return to_numpy(run(execution, [&](const Context& context) {
                          return linkage(input, options, context);
                        }).linkage);
      };
      return X.ndim() == 1 ? build(flat<T>(X)) : build(matrix<T>(X));
    });
  });
  module.def("diana", [](py::array X, const MetricArguments& metric, const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      const auto build = [&](auto... input) {
        return to_numpy(run(execution, [&](const Context& context) {
                          return diana(input..., context);
                        }).linkage);
      };
      return X.ndim() == 1 ? build(flat<T>(X)) : build(matrix<T>(X), to_metric(metric));
    });
  });
  module.def("nearest_cluster", [](const OptionalArray& fitted, py::array Z, py::array labels,
                                   py::array X, int method, const MetricArguments& metric,
                                   const Execution& execution) {
    return with_dtype(X, [&]<class T>(T) {
      const auto linkage = enumerator<LinkageMethod>(method);
      const MatrixView<T> leaves = fitted ? matrix<T>(*fitted) : MatrixView<T>();
      return to_numpy(on_tree(Z, execution,
                              [&, X = matrix<T>(X), labels = flat<Index>(labels)](
                                  LinkageView tree, const Context& context) {
                                return fitted ? nearest_cluster(leaves, tree, labels, X, linkage,
                                                                to_metric(metric), context)
                                              : nearest_cluster(tree, labels, X, linkage, context);
                              }));
    });
  });
  module.def("check_linkage", [](py::array Z) { LinkageView{matrix<double>(Z)}; });
  module.def("cut", [](py::array Z, Index k) {
    return to_numpy(on_tree(Z, serial(), [&](LinkageView tree, auto&) { return cut(tree, k); }));
  });
  module.def("cut_at_height", [](py::array Z, double height) {
    return to_numpy(
        on_tree(Z, serial(), [&](LinkageView tree, auto&) { return cut_at_height(tree, height); }));
  });
  module.def("leaves", [](py::array Z) {
    return to_numpy(on_tree(Z, serial(), [](LinkageView tree, auto&) { return leaves(tree); }));
  });
  module.def("first_positions", [](py::array Z) {
    return to_numpy(
        on_tree(Z, serial(), [](LinkageView tree, auto&) { return first_positions(tree); }));
  });
  module.def("peak_heights", [](py::array Z) {
    return to_numpy(
        on_tree(Z, serial(), [](LinkageView tree, auto&) { return peak_heights(tree); }));
  });
  module.def("structure_coefficient", [](py::array Z) {
    return on_tree(Z, serial(),
                   [](LinkageView tree, auto&) { return structure_coefficient(tree); });
  });
  module.def("cophenetic", [](py::array Z, const Execution& execution) {
    return to_numpy(on_tree(Z, execution, [](LinkageView tree, const Context& context) {
      return cophenetic(tree, context);
    }));
  });
  module.def("cophenetic_correlation", [](py::array Z, py::array D, const Execution& execution) {
    return with_dtype(D, [&]<class T>(T) {
      return py::float_(
          on_tree(Z, execution, [D = flat<T>(D)](LinkageView tree, const Context& context) {
            return cophenetic_correlation(tree, D, context);
          }));
    });
  });
  module.def("optimal_order", [](py::array Z, py::array D, const Execution& execution) {
    return with_dtype(D, [&]<class T>(T) {
      return to_numpy(
          on_tree(Z, execution, [D = flat<T>(D)](LinkageView tree, const Context& context) {
            return optimal_order(tree, D, context).linkage;
          }));
    });
  });
}

}  // namespace covey::bindings
