cmake_minimum_required(VERSION 3.20...4.0)
project(covey_example LANGUAGES CXX)

# Or add_subdirectory(path/to/covey), or FetchContent_MakeAvailable(covey).
if(NOT TARGET covey::covey)
  find_package(covey REQUIRED)
endif()

add_executable(clusters clusters.cpp)
target_link_libraries(clusters PRIVATE covey::covey)
