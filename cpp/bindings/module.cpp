#include "convert.hpp"
#include "covey/search/kernels.hpp"
#include "covey/version.hpp"
#include "dispatch.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace covey::bindings;
  choose_kernels();
  module.attr("version") = COVEY_VERSION;
  module.attr("instruction_set") = covey::kernels<double>().instruction_set;
  module.def("default_threads", &covey::default_threads);
  module.def("available_memory", &covey::available_memory);
  module.def("require_memory", &covey::require_memory);
  bind_distance(module);
  bind_hierarchy(module);
  bind_partition(module);
  bind_scores(module);
  bind_categorical(module);
  bind_som(module);
}
