#include <cstring>

#include "convert.hpp"
#include "covey/categorical/condorcet.hpp"
#include "covey/categorical/mona.hpp"
#include "covey/core/duplicates.hpp"

namespace covey::bindings {
namespace {

// Structs of nothing but Rows travel as the rows of an integer matrix.
template <class Struct>
py::array to_table(const std::vector<Struct>& structs) {
  Matrix<Row> table(std::ssize(structs), sizeof(Struct) / sizeof(Row));
  if (!structs.empty()) std::memcpy(table.row(0), structs.data(), structs.size() * sizeof(Struct));
  return to_numpy(std::move(table));
}

template <class Struct>
std::vector<Struct> from_table(const py::array& array) {
  const MatrixView<Row> table = matrix<Row>(array);
  require(table.cols * sizeof(Row) == sizeof(Struct), "a table of the model has the wrong width");
  std::vector<Struct> structs(table.rows);
  if (!structs.empty()) std::memcpy(structs.data(), table.data, structs.size() * sizeof(Struct));
  return structs;
}

}  // namespace

void bind_categorical(py::module_& module) {
  module.def("factorize", [](py::array words) {
    std::vector<Row> firsts;
    auto codes =
        run({0, py::none()}, [&, words = matrix<std::uint32_t>(words)](const Context& context) {
          Buffer<Row> first = first_occurrences(words, context);
          for (Row i = 0; i < words.rows; ++i)
            if (first[i] == i) {
              first[i] = Row(firsts.size());
              firsts.push_back(i);
            } else
              first[i] = first[first[i]];
          return first;
        });
    return py::make_tuple(to_numpy(std::move(codes)), to_numpy(std::move(firsts)));
  });
  module.def("condorcet", [](py::array records, Index max_passes, std::optional<Index> max_clusters,
                             double tol, const Execution& execution) {
    Condorcet result = run(execution, [&, records = matrix<Row>(records)](const Context& context) {
      return condorcet(records, {max_passes, max_clusters, tol}, context);
    });
    return py::make_tuple(to_numpy(std::move(result.labels)), result.score,
                          to_numpy(std::move(result.modes)), result.n_passes, result.converged);
  });
  module.def("condorcet_predict", [](py::array records, py::array labels, py::array fresh,
                                     const Execution& execution) {
    return to_numpy(run(execution, [records = matrix<Row>(records), labels = flat<Index>(labels),
                                    fresh = matrix<Row>(fresh)](const Context& context) {
      return condorcet_predict(records, labels, fresh, context);
    }));
  });
  module.def("mona", [](py::array B, const Execution& execution) {
    Mona result = run(execution, [B = matrix<std::int8_t>(B)](const Context& context) {
      return mona(B, context);
    });
    return py::make_tuple(to_numpy(std::move(result.labels)),
                          to_numpy(std::move(result.tree.linkage)), to_table(result.splits),
                          to_table(result.fills));
  });
  module.def("mona_predict", [](py::array B, py::array splits, py::array fills) {
    return to_numpy(mona_predict(matrix<std::int8_t>(B), from_table<MonaSplit>(splits),
                                 from_table<MonaFill>(fills)));
  });
}

}  // namespace covey::bindings
