#include "convert.hpp"
#include "covey/version.hpp"
#include "dispatch.hpp"

namespace covey::bindings {
namespace {

/// Raises the class of that name in covey._errors, with these fields.
void raise_in_python(const char* name, const py::dict& fields) {
  const py::object type = py::module_::import("covey._errors").attr(name);
  py::set_error(type, type(**fields));
}

void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const CellError& error) {
    raise_in_python("CellError",
                    py::dict("input"_a = error.input, "value"_a = error.value, "row"_a = error.row,
                             "column"_a = error.column, "rule"_a = error.rule));
  } catch (const TooFewDistinctRows& error) {
    raise_in_python("TooFewDistinctRows",
                    py::dict("message"_a = error.what(), "distinct"_a = error.distinct));
  } catch (const OutOfMemory&) {
    throw;
  } catch (const std::bad_alloc&) {
    const std::string message =
        text_of("the job needs more memory than the ", std::round(available_memory() / 1e7) / 100,
                " GB that is available");
    py::set_error(PyExc_MemoryError, message.c_str());
  }
}

}  // namespace
}  // namespace covey::bindings

PYBIND11_MODULE(_core, module) {
  using namespace covey;
  using namespace covey::bindings;
  module.attr("instruction_set") = choose_kernels();
  py::register_local_exception_translator(translate);
  module.attr("Owner") = py::handle(reinterpret_cast<PyObject*>(&PyCapsule_Type));
  module.attr("version") = COVEY_VERSION;
  define(module, "default_threads", default_threads);
  define(module, "available_memory", available_memory);
  define(module, "require_memory", require_memory, "size", "what");
  bind_distance(module);
  bind_stats(module);
  bind_hierarchy(module);
  bind_partition(module);
  bind_categorical(module);
  bind_som(module);
}
