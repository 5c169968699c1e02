# Sets xsimd_parent to a folder that holds xsimd/: from an installed xsimd, else from the copy
# inside the Python package pythran (so that a pip build needs PyPI alone), else from a download.
find_package(xsimd 14 QUIET CONFIG)
if(xsimd_FOUND)
  get_target_property(xsimd_parent xsimd INTERFACE_INCLUDE_DIRECTORIES)
  return()
endif()

find_package(Python QUIET COMPONENTS Interpreter)
if(Python_FOUND)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c
      "import importlib.util as u; print(u.find_spec('pythran').submodule_search_locations[0])"
    OUTPUT_VARIABLE pythran_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  file(TO_CMAKE_PATH "${pythran_folder}" pythran_folder)
endif()

set(pythran_xsimd_major 0)
if(EXISTS "${pythran_folder}/xsimd/config/xsimd_config.hpp")
  file(STRINGS "${pythran_folder}/xsimd/config/xsimd_config.hpp" major_line
       REGEX "define XSIMD_VERSION_MAJOR")
  string(REGEX MATCH "[0-9]+" pythran_xsimd_major "${major_line}")
endif()

# An older pythran has an xsimd that covey does not compile with.
if(pythran_xsimd_major EQUAL 14)
  # A copy, to keep pythran's other headers off the include path.
  set(xsimd_parent ${PROJECT_BINARY_DIR}/third_party)
  file(COPY ${pythran_folder}/xsimd DESTINATION ${xsimd_parent})
else()
  include(FetchContent)
  FetchContent_Declare(xsimd
    GIT_REPOSITORY https://github.com/xtensor-stack/xsimd.git GIT_TAG 14.1.0 GIT_SHALLOW ON
    SOURCE_SUBDIR include)
  FetchContent_MakeAvailable(xsimd)
  set(xsimd_parent ${xsimd_SOURCE_DIR}/include)
endif()
