#include "convert.hpp"
#include "covey/version.hpp"
#include "dispatch.hpp"

namespace {

using namespace covey;
using namespace covey::detail;

/// Raises the class of that name in covey._errors, with these fields.
template <class... Fields>
void raise_in_python(const char* name, const Fields&... fields) {
  const pybind11::object type = pybind11::module_::import("covey._errors").attr(name);
  pybind11::set_error(type, type(fields...));
}

void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const covey::CellError& error) {
    raise_in_python("RowError", error.input + " has " + error.value + " at row ", error.row,
                    covey::detail::text_of(", column ", error.column, "; ", error.rule));
  } catch (const covey::TooFewDistinctRows& error) {
    raise_in_python("TooFewDistinctRows", error.what(), error.distinct);
  } catch (const covey::OutOfMemory&) {
    throw;
  } catch (const std::bad_alloc&) {
    const std::string message =
        covey::detail::text_of("the job needs more memory than the ",
                               std::round(available_memory() / 1e7) / 100, " GB that is available");
    pybind11::set_error(PyExc_MemoryError, message.c_str());
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  using namespace covey::bindings;
  pybind11::register_local_exception_translator(translate);
  module.attr("Owner") = pybind11::handle(reinterpret_cast<PyObject*>(&PyCapsule_Type));
  module.attr("version") = COVEY_VERSION;
  module.attr("instruction_set") = covey::detail::choose_kernels();
  module.def("default_threads", [] { return covey::default_threads(); });
  module.def("available_memory", &available_memory);
  module.def("require_memory", &require_memory);
  bind_distance(module);
  bind_hierarchy(module);
  bind_partition(module);
  bind_scores(module);
  bind_categorical(module);
  bind_som(module);
}
