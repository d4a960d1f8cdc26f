find_package(GTest REQUIRED)
include(GoogleTest)

# tilesim_add_test(NAME SOURCES ... LIBRARIES ...) builds the GoogleTest program NAME_test.
function(tilesim_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  tilesim_configure(${name}_test)
  # The work is done in the libraries, and optimising assertions doubles the build time.
  target_compile_options(${name}_test PRIVATE -O0)
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${arg_LIBRARIES} GTest::gmock_main fmt::fmt)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

add_subdirectory(isa)
add_subdirectory(model)
add_subdirectory(model/stepper)
add_subdirectory(codelets/declarations)
add_subdirectory(codelets/golden)
add_subdirectory(traces)
add_subdirectory(sim/formats)
add_subdirectory(sim/frontend)
add_subdirectory(sim/graph)
add_subdirectory(sim/cli)
add_subdirectory(sim/io)
add_subdirectory(sim/ir)
add_subdirectory(sim/onnx)
add_subdirectory(sim/verify)
add_subdirectory(sim/ops)
add_subdirectory(sim/random)
add_subdirectory(sim/python)
add_subdirectory(install)
add_subdirectory(bench)
add_subdirectory(fuzz)

add_test(NAME structure.FoldersOfTheHostDriverFormNoCycle
  COMMAND ${CMAKE_COMMAND} -DSOURCES=${PROJECT_SOURCE_DIR}/sim/src
          -P ${CMAKE_CURRENT_SOURCE_DIR}/sim/folder_order_test.cmake)
