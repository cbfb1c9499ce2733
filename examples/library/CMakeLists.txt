# A project of its own: cmake -S examples/library -B build-example -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(nodetwin_example LANGUAGES CXX)

find_package(nodetwin 0.1 REQUIRED)
add_executable(predict predict.cpp)
target_link_libraries(predict PRIVATE nodetwin::simplatform)

# Only a program that calls SimGrid itself needs its headers.
find_package(PkgConfig REQUIRED)
pkg_check_modules(SimGrid REQUIRED IMPORTED_TARGET simgrid)
add_executable(offload offload.cpp)
target_link_libraries(offload PRIVATE nodetwin::simplatform PkgConfig::SimGrid)
