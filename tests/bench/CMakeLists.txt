find_package(benchmark REQUIRED)

add_executable(tilesim_bench empty_clock.cpp native_loops.cpp speed.cpp)
tilesim_configure(tilesim_bench)
set_target_properties(tilesim_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(native_loops.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_include_directories(tilesim_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tilesim_bench PRIVATE tilesim::sim benchmark::benchmark)
