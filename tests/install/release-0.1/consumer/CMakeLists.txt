# A user's project, which knows only the installed tilesim.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(tilesim 0.1 REQUIRED)

# No installed header may need one that stayed behind.
get_target_property(include_dirs tilesim::isa INTERFACE_INCLUDE_DIRECTORIES)
list(GET include_dirs 0 include_dir)
file(GLOB_RECURSE headers RELATIVE ${include_dir} ${include_dir}/tilesim/*.hpp)
list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n")
file(WRITE ${PROJECT_BINARY_DIR}/every_header.cpp ${headers})

add_executable(with_main with_main.cpp ${PROJECT_BINARY_DIR}/every_header.cpp)
target_link_libraries(with_main PRIVATE tilesim::ir tilesim::sim tilesim::traces tilesim::verify)

add_executable(with_sc_main ${include_dir}/../share/doc/tilesim/examples/systemc/tile_testbench.cpp)
target_link_libraries(with_sc_main PRIVATE tilesim::model)

add_executable(with_isa_only with_isa_only.cpp)
target_link_libraries(with_isa_only PRIVATE tilesim::isa)
