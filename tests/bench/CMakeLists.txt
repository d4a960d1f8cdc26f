find_package(benchmark REQUIRED)

add_executable(tilesim_bench empty_clock.cpp instruction_loops.cpp matrix_unit.cpp
  native_loops.cpp speed.cpp)
tilesim_configure(tilesim_bench)
set_target_properties(tilesim_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(native_loops.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_include_directories(tilesim_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tilesim_bench PRIVATE tilesim_jobs benchmark::benchmark)

# The native loops as a program. The host's build of it is only for the linter and for comparison.
add_executable(emulated_loops EXCLUDE_FROM_ALL emulated_loops.cpp native_loops.cpp)
tilesim_configure(emulated_loops)
target_include_directories(emulated_loops PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(emulated_loops PRIVATE tilesim::sim)

find_program(TILESIM_QEMU qemu-riscv64)
find_program(TILESIM_RISCV_COMPILER riscv64-linux-gnu-g++)
set(emulated_program "")
if(TILESIM_QEMU AND TILESIM_RISCV_COMPILER)
  set(emulated_program ${CMAKE_CURRENT_BINARY_DIR}/emulated_loops.riscv64)
  add_custom_command(OUTPUT ${emulated_program}
    COMMAND ${TILESIM_RISCV_COMPILER} -std=c++20 -O2 -ffp-contract=off -static
      "-I$<JOIN:$<TARGET_PROPERTY:emulated_loops,INCLUDE_DIRECTORIES>,;-I>"
      emulated_loops.cpp native_loops.cpp -o ${emulated_program}
    DEPENDS emulated_loops.cpp native_loops.cpp native_loops.hpp workload.hpp
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(tilesim_bench PRIVATE ${emulated_program})
endif()
target_compile_definitions(tilesim_bench
  PRIVATE TILESIM_QEMU="${TILESIM_QEMU}" TILESIM_EMULATED_LOOPS="${emulated_program}")
