#pragma once

#include "convert.hpp"
#include "covey/partition/source.hpp"

namespace covey::bindings {

/// A Source whose rows are wherever a Python object keeps them: see covey/partition/chunks.py.
template <class T>
class RemoteSource final : public Source<T> {
 public:
  explicit RemoteSource(py::object chunks)
      : chunks_(std::move(chunks)), shape_(chunks_.attr("shape").cast<std::pair<Index, Index>>()) {}

  Index rows() const override { return shape_.first; }
  Index dims() const override { return shape_.second; }

  Cells assign(MatrixView<T> centers) override {
    Cells cells;
    ReleasedGil::interrupt([&] {
      using Answer = std::tuple<py::array, std::vector<double>, double, std::vector<double>,
                                py::array, std::vector<double>>;
      const auto [means, weights, error, errors, farthest, reach] =
          chunks_.attr("step")(to_numpy(Matrix<T>(centers))).template cast<Answer>();
      survey_ = {errors, Matrix<T>(matrix<T>(farthest)), reach};
      cells = {Matrix<double>(matrix<double>(means)), weights, error};
    });
    return cells;
  }

  Survey<T> survey() override { return survey_; }

 private:
  py::object chunks_;
  std::pair<Index, Index> shape_;
  Survey<T> survey_;
};

/// Calls body(input) with a matrix view of an array, or with a source over any other object's rows.
template <class Body>
py::object with_rows(const py::object& X, Body body) {
  const auto call = [&]<class T>(T) {
    if (py::isinstance<py::array>(X)) {
      MatrixView<T> view = matrix<T>(X);
      return py::object(body(T{}, view));
    }
    RemoteSource<T> source(X);
    return py::object(body(T{}, static_cast<Source<T>&>(source)));
  };
  return X.attr("dtype").attr("itemsize").cast<int>() == 4 ? call(float{}) : call(double{});
}

}  // namespace covey::bindings
