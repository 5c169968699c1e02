#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <optional>
#include <string>

#include "covey/core/context.hpp"
#include "covey/core/error.hpp"
#include "covey/distance/metric.hpp"
#include "gil.hpp"
#include "names.hpp"

/// Between NumPy and the core, without copies. The Python layer passes only C-ordered arrays of
/// the right type and number of axes, so each function takes py::array and picks T by its dtype.
namespace covey::bindings {

namespace py = pybind11;
using namespace detail;
using namespace py::literals;

void bind_distance(py::module_&);
void bind_hierarchy(py::module_&);
void bind_partition(py::module_&);
void bind_stats(py::module_&);
void bind_categorical(py::module_&);
void bind_som(py::module_&);

template <class T>
const T* data_of(const py::array& array) {
  if (!py::isinstance<py::array_t<T, py::array::c_style>>(array))
    throw py::type_error("the core needs a C-ordered array of the right dtype");
  return static_cast<const T*>(array.data());
}

template <class T>
MatrixView<T> matrix(const py::array& array) {
  require(array.ndim() == 2, "the core needs a 2-d array");
  return {data_of<T>(array), array.shape(0), array.shape(1)};
}

template <class T>
std::span<const T> flat(const py::array& array) {
  return {data_of<T>(array), std::size_t(array.size())};
}

using OptionalArray = std::optional<py::array>;

inline Weights weights(const OptionalArray& array) {
  return array ? flat<double>(*array) : Weights{};
}

/// Calls body(T{}) for the floating-point type of an array, or of anything else with a `dtype`.
template <class Body>
py::object with_dtype(const py::object& rows, Body body) {
  const bool is_float32 = py::dtype(rows.attr("dtype")).itemsize() == 4;
  return is_float32 ? py::object(body(float{})) : py::object(body(double{}));
}

/// Hands a vector's memory over to NumPy.
template <class Vector>
py::array to_numpy(Vector values, std::vector<py::ssize_t> shape) {
  auto owned = std::make_unique<Vector>(std::move(values));
  const py::capsule owner(owned.get(), [](void* vector) { delete static_cast<Vector*>(vector); });
  return py::array_t<typename Vector::value_type>(std::move(shape), owned.release()->data(), owner);
}

template <class T, class Allocator>
py::array to_numpy(std::vector<T, Allocator> values) {
  const auto size = py::ssize_t(values.size());
  return to_numpy(std::move(values), {size});
}

template <class T>
py::array to_numpy(Matrix<T> values) {
  return to_numpy(std::move(values.values), {py::ssize_t(values.rows), py::ssize_t(values.cols)});
}

/// A field of one of the Python layer's named tuples.
template <class T>
T field(py::handle record, const char* name) {
  return record.attr(name).cast<T>();
}

/// A covey._input.arguments.Run: the threads to use and whom to tell of progress.
using Execution = py::object;

/// Runs job(context) without the GIL, taking it back now and then for Ctrl-C and progress.
template <class Job>
auto run(int threads, py::handle report, Job job) {
  const ReleasedGil released;
  const Context context(threads, [&](Index done, Index total) {
    ReleasedGil::interrupt([&] {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      if (!report.is_none()) report(done, total);
    });
  });
  return job(context);
}

template <class Job>
auto run(const Execution& execution, Job job) {
  return run(field<int>(execution, "threads"), field<py::object>(execution, "report"), job);
}

/// From a covey._input.metrics.Metric.
Metric to_metric(py::handle metric);

/// Defines a function whose parameters have these names.
template <class Function, class... Name>
void define(py::module_& module, const char* name, Function function, Name... parameters) {
  module.def(name, std::move(function), py::arg(parameters)...);
}

}  // namespace covey::bindings
