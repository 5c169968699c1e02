# Builds the C++ tests and the example against an installed covey.
cmake_minimum_required(VERSION 3.20...4.0)
project(covey_tests LANGUAGES CXX)
find_package(covey REQUIRED)
enable_testing()

set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
if(NOT MSVC)
  add_compile_options(-Wall -Wextra -Wpedantic)
endif()

# The files that take longest to compile come first.
add_executable(covey_tests
  engines.cpp partitions.cpp hierarchy.cpp dissimilarities.cpp sources.cpp maps.cpp
  distances.cpp categorical.cpp core.cpp main.cpp)
target_link_libraries(covey_tests PRIVATE covey::covey)
add_test(NAME headers COMMAND covey_tests)

add_subdirectory(../../cpp/examples example)
add_test(NAME example COMMAND clusters)
set_tests_properties(example PROPERTIES PASS_REGULAR_EXPRESSION "SSE 8.525")
