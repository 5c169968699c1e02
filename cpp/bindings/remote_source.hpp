#pragma once

#include "convert.hpp"
#include "covey/partition/source.hpp"

namespace covey::bindings {

inline const Names<Seeding> seedings{{"k-means++", Seeding::kmeans_plus_plus},
                                     {"forgy", Seeding::forgy},
                                     {"random-partition", Seeding::random_partition}};

/// A Source whose rows are wherever a Python object keeps them: see covey/_streaming.
template <class T>
class RemoteSource final : public Source<T> {
 public:
  explicit RemoteSource(py::object chunks) : chunks_(std::move(chunks)) {
    std::tie(rows_, dims_) = field<std::pair<Index, Index>>(chunks_, "shape");
  }

  Index rows() const override { return rows_; }
  Index dims() const override { return dims_; }

  Cells assign(MatrixView<T> centers) override {
    Cells cells;
    ReleasedGil::interrupt([&] {
      const py::dict step = chunks_.attr("step")(to_numpy(Matrix<T>(centers)));
      cells = {.means = copy_of<double>(step["means"]),
               .weights = list_of(step["weights"]),
               .error = py::cast<double>(step["error"])};
      survey_ = {.errors = list_of(step["errors"]),
                 .farthest = copy_of<T>(step["farthest"]),
                 .reach = list_of(step["reach"])};
    });
    return cells;
  }

  Survey<T> survey() override { return survey_; }

  std::optional<Summary<T>> summary(Index count, Seeding seeding, std::uint64_t seed) override {
    Summary<T> summary;
    ReleasedGil::interrupt([&] {
      const py::dict found = chunks_.attr("summary")(
          "count"_a = count, "seeding"_a = seedings.name_of(seeding), "seed"_a = seed);
      summary = {.rows = copy_of<T>(found["rows"]), .weights = list_of(found["weights"])};
    });
    return summary;
  }

 private:
  template <class Value>
  static Matrix<Value> copy_of(const py::object& array) {
    return Matrix<Value>(matrix<Value>(array));
  }

  static std::vector<double> list_of(const py::object& array) {
    return py::cast<std::vector<double>>(array);
  }

  py::object chunks_;
  Index rows_, dims_;
  Survey<T> survey_;
};

/// Calls body(T{}, rows) with a view of an array, or with a source over any other object's rows.
template <class Body>
py::object with_rows(const py::object& X, Body body) {
  return with_dtype(X, [&]<class T>(T) {
    if (py::isinstance<py::array>(X)) {
      MatrixView<T> view = matrix<T>(X);
      return py::object(body(T{}, view));
    }
    RemoteSource<T> source(X);
    return py::object(body(T{}, static_cast<Source<T>&>(source)));
  });
}

template <class T>
py::dict to_dict(Summary<T> summary) {
  return py::dict("rows"_a = to_numpy(std::move(summary.rows)),
                  "weights"_a = to_numpy(std::move(summary.weights)));
}

}  // namespace covey::bindings
