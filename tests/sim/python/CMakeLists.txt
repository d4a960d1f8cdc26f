if(NOT TILESIM_BUILD_PYTHON)
  add_test(NAME python.All COMMAND ${CMAKE_COMMAND} -E echo "Skipped: see docs/guides/install.md")
  set_tests_properties(python.All PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME python.All COMMAND Python::Interpreter -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python.All PROPERTIES
  ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python
  ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR})
