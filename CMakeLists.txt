cmake_minimum_required(VERSION 3.20...4.0)

file(STRINGS cpp/include/covey/version.hpp version_line REGEX "define COVEY_VERSION")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(covey VERSION ${version} DESCRIPTION "Exact, fast classical cluster analysis" LANGUAGES CXX)

option(COVEY_PYTHON "Build the Python extension module" OFF)
option(COVEY_WERROR "Treat warnings in the extension module as errors" OFF)

include(GNUInstallDirs)
find_package(Threads REQUIRED)
if(COVEY_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
endif()
include(cpp/cmake/xsimd.cmake)

add_library(covey INTERFACE)
add_library(covey::covey ALIAS covey)
target_compile_features(covey INTERFACE cxx_std_20)
target_link_libraries(covey INTERFACE Threads::Threads)
target_include_directories(covey INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(covey SYSTEM INTERFACE $<BUILD_INTERFACE:${xsimd_parent}>)

if(COVEY_PYTHON)
  add_subdirectory(cpp/bindings)
  set(header_folder covey/include)
else()
  set(header_folder ${CMAKE_INSTALL_INCLUDEDIR})
  set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/covey)
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(coveyConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
  install(TARGETS covey EXPORT coveyTargets)
  install(EXPORT coveyTargets NAMESPACE covey:: DESTINATION ${package_folder})
  install(FILES cpp/cmake/coveyConfig.cmake ${PROJECT_BINARY_DIR}/coveyConfigVersion.cmake
          DESTINATION ${package_folder})
endif()

# xsimd's headers go beside ours, so that one include path is all a user needs.
install(DIRECTORY cpp/include/covey ${xsimd_parent}/xsimd DESTINATION ${header_folder})
install(FILES cpp/cmake/xsimd-LICENSE DESTINATION ${header_folder}/xsimd RENAME LICENSE)
