cmake_minimum_required(VERSION 3.25)
project(tilesim VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "A cycle-level SystemC simulator of an IPU-style chip")

option(TILESIM_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TILESIM_BUILD_PYTHON "Build the Python package" OFF)
option(TILESIM_WARNINGS_AS_ERRORS "Stop the build at a compiler warning" OFF)
option(TILESIM_USE_MPI "Let the command line spread its work over MPI ranks, if Boost.MPI is found" ON)
option(TILESIM_UNITY_BUILD "Compile each folder as one unit" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(TilesimTargets)

find_package(fmt REQUIRED)

# Each layer links only to those before it.
add_subdirectory(isa)
add_subdirectory(model)
add_subdirectory(codelets)
add_subdirectory(codelets/golden)
add_subdirectory(traces)
add_subdirectory(sim)

include(TilesimPackage)

if(TILESIM_BUILD_TESTS)
  enable_language(C)
  enable_testing()
  add_subdirectory(examples/replicas)
  add_subdirectory(examples/systemc)
  add_subdirectory(examples/tutorial)
  add_subdirectory(examples/verilator)
  add_subdirectory(tests)
endif()
