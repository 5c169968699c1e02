#include "convert.hpp"
#include "covey/categorical/condorcet.hpp"
#include "covey/categorical/mona.hpp"
#include "covey/core/duplicates.hpp"

namespace covey::bindings {
namespace {

/// Numbers the distinct rows in the order of their first appearance.
py::dict factorize(py::array words) {
  std::vector<Row> firsts;
  Buffer<Row> codes = run(
      /*threads=*/0, py::none(), [&, words = matrix<std::uint32_t>(words)](const Context& context) {
        Buffer<Row> first_then_code = first_occurrences(words, context);
        for (Row i = 0; i < words.rows; ++i) {
          const Row first = first_then_code[i];
          if (first == i) firsts.push_back(i);
          first_then_code[i] = first == i ? Row(firsts.size() - 1) : first_then_code[first];
        }
        return first_then_code;
      });
  return py::dict("codes"_a = to_numpy(std::move(codes)), "firsts"_a = to_numpy(std::move(firsts)));
}

py::dict fit_condorcet(py::array records, Index max_passes, std::optional<Index> max_clusters,
                       double tol, const Execution& execution) {
  const CondorcetOptions options{
      .max_passes = max_passes, .max_clusters = max_clusters, .tol = tol};
  Condorcet result = run(execution, [&, records = matrix<Row>(records)](const Context& context) {
    return condorcet(records, options, context);
  });
  return py::dict("labels"_a = to_numpy(std::move(result.labels)), "score"_a = result.score,
                  "mode_codes"_a = to_numpy(std::move(result.modes)),
                  "n_passes"_a = result.n_passes, "converged"_a = result.converged);
}

py::array predict_condorcet(py::array records, py::array labels, py::array fresh,
                            const Execution& execution) {
  return to_numpy(run(execution, [records = matrix<Row>(records), labels = flat<Index>(labels),
                                  fresh = matrix<Row>(fresh)](const Context& context) {
    return condorcet_predict(records, labels, fresh, context);
  }));
}

/// The fields of a struct under their names. A list of such structs crosses as a dict of columns.
template <class Struct>
using Fields = std::initializer_list<std::pair<const char*, Row& (*)(Struct&)>>;

const Fields<MonaSplit> split_fields{
    {"column", [](MonaSplit& split) -> Row& { return split.column; }},
    {"step", [](MonaSplit& split) -> Row& { return split.step; }},
    {"size", [](MonaSplit& split) -> Row& { return split.size; }},
    {"if_first", [](MonaSplit& split) -> Row& { return split.next[0]; }},
    {"if_second", [](MonaSplit& split) -> Row& { return split.next[1]; }}};

const Fields<MonaFill> fill_fields{
    {"donor", [](MonaFill& fill) -> Row& { return fill.donor; }},
    {"opposite", [](MonaFill& fill) -> Row& { return fill.opposite; }},
    {"majority", [](MonaFill& fill) -> Row& { return fill.majority; }}};

template <class Struct>
py::dict to_columns(std::vector<Struct> structs, Fields<Struct> fields) {
  py::dict columns;
  for (const auto& [name, of] : fields) {
    std::vector<Row> column;
    for (Struct& one : structs) column.push_back(of(one));
    columns[name] = to_numpy(std::move(column));
  }
  return columns;
}

template <class Struct>
std::vector<Struct> from_columns(const py::dict& columns, Fields<Struct> fields) {
  std::vector<Struct> structs(py::len(columns[fields.begin()->first]));
  for (const auto& [name, of] : fields) {
    const py::array array = columns[name];
    const std::span<const Row> column = flat<Row>(array);
    require(column.size() == structs.size(), "the model's column '", name,
            "' has the wrong length");
    for (std::size_t i = 0; i < column.size(); ++i) of(structs[i]) = column[i];
  }
  return structs;
}

py::dict fit_mona(py::array B, const Execution& execution) {
  Mona result = run(
      execution, [B = matrix<std::int8_t>(B)](const Context& context) { return mona(B, context); });
  return py::dict("labels"_a = to_numpy(std::move(result.labels)),
                  "linkage"_a = to_numpy(std::move(result.tree.linkage)),
                  "splits"_a = to_columns(std::move(result.splits), split_fields),
                  "fills"_a = to_columns(std::move(result.fills), fill_fields));
}

py::array predict_mona(py::array B, const py::dict& splits, const py::dict& fills) {
  return to_numpy(mona_predict(matrix<std::int8_t>(B), from_columns(splits, split_fields),
                               from_columns(fills, fill_fields)));
}

}  // namespace

void bind_categorical(py::module_& module) {
  define(module, "factorize", factorize, "words");
  define(module, "condorcet", fit_condorcet, "records", "max_passes", "max_clusters", "tol",
         "execution");
  define(module, "condorcet_predict", predict_condorcet, "records", "labels", "fresh", "execution");
  define(module, "mona", fit_mona, "B", "execution");
  define(module, "mona_predict", predict_mona, "B", "splits", "fills");
}

}  // namespace covey::bindings
