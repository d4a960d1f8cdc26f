find_package(nlohmann_json REQUIRED)

tilesim_add_test(cli
  SOURCES commands_test.cpp debug_test.cpp diff_test.cpp exec_test.cpp files_test.cpp notes_test.cpp
          quantise_test.cpp release_test.cpp runtime_test.cpp
          run_test.cpp sweep_test.cpp trace_test.cpp tutorial_test.cpp what_if_test.cpp
          accumulate_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
target_compile_definitions(cli_test PRIVATE
  TILESIM_SOURCE="${PROJECT_SOURCE_DIR}" TILESIM_PROGRAM="$<TARGET_FILE:tilesim>")
add_dependencies(cli_test tilesim verify_update)

# These run as one test, because Chromium takes longer to start than to read a page.
add_executable(report_test report_test.cpp)
tilesim_configure(report_test)
target_compile_options(report_test PRIVATE -O0)
target_include_directories(report_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(report_test PRIVATE nlohmann_json::nlohmann_json GTest::gmock_main)
add_test(NAME report.All COMMAND report_test)
set_tests_properties(report.All PROPERTIES SKIP_REGULAR_EXPRESSION "chromium is not installed")
target_compile_definitions(report_test PRIVATE
  TILESIM_SOURCE="${PROJECT_SOURCE_DIR}" TILESIM_PROGRAM="$<TARGET_FILE:tilesim>")
add_dependencies(report_test tilesim)
