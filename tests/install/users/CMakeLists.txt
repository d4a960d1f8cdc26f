# Users' projects, which know only the installed tilesim.
cmake_minimum_required(VERSION 3.25)
project(users LANGUAGES C CXX)

find_package(tilesim 0.1 REQUIRED)

set(release ${PROJECT_SOURCE_DIR}/../release-0.1)
add_subdirectory(${release}/consumer consumer)

function(add_example name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

add_example(train ${release}/examples/replicas/train.cpp tilesim::ir tilesim::traces fmt::fmt)
add_example(rounding_testbench ${release}/examples/systemc/rounding_testbench.cpp tilesim::model)
add_example(tile_testbench ${release}/examples/systemc/tile_testbench.cpp tilesim::model)
add_example(verify_update ${release}/examples/tutorial/verify_update.cpp tilesim::verify)

add_example(from_c ${PROJECT_SOURCE_DIR}/../../model/stepper/from_c.c tilesim::c)
