#include "convert.hpp"
#include "covey/hierarchy/cophenetic.hpp"
#include "covey/hierarchy/divisive/diana.hpp"
#include "covey/hierarchy/linkage.hpp"
#include "covey/hierarchy/nearest_cluster.hpp"
#include "covey/hierarchy/optimal_order.hpp"

namespace covey::bindings {
namespace {

const Names<LinkageMethod> methods{
    {"single", LinkageMethod::single},     {"complete", LinkageMethod::complete},
    {"average", LinkageMethod::average},   {"weighted", LinkageMethod::weighted},
    {"centroid", LinkageMethod::centroid}, {"median", LinkageMethod::median},
    {"ward", LinkageMethod::ward},         {"genie", LinkageMethod::genie}};

/// Calls build(input, context) on observations or on condensed distances.
template <class Build>
py::object tree_of(const py::array& X, const Execution& execution, Build build) {
  const auto on = [&](auto input) {
    Dendrogram tree = run(execution, [&](const Context& context) { return build(input, context); });
    return to_numpy(std::move(tree.linkage));
  };
  return with_dtype(X,
                    [&]<class T>(T) { return X.ndim() == 1 ? on(flat<T>(X)) : on(matrix<T>(X)); });
}

py::object agglomerative(py::array X, const std::string& method, py::object metric,
                         const OptionalArray& sample_weight, double gini_threshold,
                         const Execution& execution) {
  const LinkageOptions options{.method = methods[method],
                               .metric = to_metric(metric),
                               .sample_weight = weights(sample_weight),
                               .gini_threshold = gini_threshold};
  return tree_of(X, execution, [&](auto input, const Context& context) {
    return linkage(input, options, context);
  });
}

py::object divisive(py::array X, py::object metric, const Execution& execution) {
  return tree_of(X, execution, [metric = to_metric(metric)](auto input, const Context& context) {
    if constexpr (GivenDistances<decltype(input)>)
      return diana(input, context);
    else
      return diana(input, metric, context);
  });
}

/// Runs job(tree, context) on a linkage matrix, which is checked first.
template <class Job>
auto on_tree(const py::array& Z, const Execution& execution, Job job) {
  return run(execution, [&, Z = matrix<double>(Z)](const Context& context) {
    return job(LinkageView(Z), context);
  });
}

/// The same for a job(tree) that needs no threads.
template <class Job>
auto on_tree(const py::array& Z, Job job) {
  return run(/*threads=*/1, py::none(),
             [&, Z = matrix<double>(Z)](const Context&) { return job(LinkageView(Z)); });
}

py::object nearest_clusters(const OptionalArray& fitted, py::array Z, py::array labels, py::array X,
                            const std::string& method, py::object metric,
                            const Execution& execution) {
  return with_dtype(X, [&]<class T>(T) {
    const MatrixView<T> leaves = fitted ? matrix<T>(*fitted) : MatrixView<T>();
    const auto job = [&, X = matrix<T>(X), labels = flat<Index>(labels),
                      metric = to_metric(metric)](LinkageView tree, const Context& context) {
      return fitted ? nearest_cluster(leaves, tree, labels, X, methods[method], metric, context)
                    : nearest_cluster(tree, labels, X, methods[method], context);
    };
    return to_numpy(on_tree(Z, execution, job));
  });
}

py::array cut_into(py::array Z, Index k) {
  return to_numpy(on_tree(Z, [&](LinkageView tree) { return cut(tree, k); }));
}

py::array cut_at(py::array Z, double height) {
  return to_numpy(on_tree(Z, [&](LinkageView tree) { return cut_at_height(tree, height); }));
}

template <auto query>
py::array array_of(py::array Z) {
  return to_numpy(on_tree(Z, query));
}

py::array cophenetic_distances(py::array Z, const Execution& execution) {
  return to_numpy(on_tree(Z, execution, [](LinkageView tree, const Context& context) {
    return cophenetic(tree, context);
  }));
}

py::object correlation(py::array Z, py::array D, const Execution& execution) {
  return with_dtype(D, [&]<class T>(T) {
    return py::float_(
        on_tree(Z, execution, [D = flat<T>(D)](LinkageView tree, const Context& context) {
          return cophenetic_correlation(tree, D, context);
        }));
  });
}

py::object reordered(py::array Z, py::array D, const Execution& execution) {
  return with_dtype(D, [&]<class T>(T) {
    return to_numpy(
        on_tree(Z, execution, [D = flat<T>(D)](LinkageView tree, const Context& context) {
          return optimal_order(tree, D, context).linkage;
        }));
  });
}

void check_linkage(py::array Z) { LinkageView{matrix<double>(Z)}; }

double coefficient(py::array Z) { return on_tree(Z, structure_coefficient); }

}  // namespace

void bind_hierarchy(py::module_& module) {
  module.attr("LINKAGE_METHODS") = methods.list();
  define(module, "linkage", agglomerative, "X", "method", "metric", "sample_weight",
         "gini_threshold", "execution");
  define(module, "diana", divisive, "X", "metric", "execution");
  define(module, "nearest_cluster", nearest_clusters, "fitted", "Z", "labels", "X", "method",
         "metric", "execution");
  define(module, "check_linkage", check_linkage, "Z");
  define(module, "cut", cut_into, "Z", "k");
  define(module, "cut_at_height", cut_at, "Z", "height");
  define(module, "leaves", array_of<leaves>, "Z");
  define(module, "first_positions", array_of<first_positions>, "Z");
  define(module, "peak_heights", array_of<peak_heights>, "Z");
  define(module, "structure_coefficient", coefficient, "Z");
  define(module, "cophenetic", cophenetic_distances, "Z", "execution");
  define(module, "cophenetic_correlation", correlation, "Z", "D", "execution");
  define(module, "optimal_order", reordered, "Z", "D", "execution");
}

}  // namespace covey::bindings
