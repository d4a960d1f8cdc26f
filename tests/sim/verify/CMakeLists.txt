tilesim_add_test(verify
  SOURCES checker_test.cpp data_flow_test.cpp mutants.cpp mutation_test.cpp
          user_codelets_test.cpp verify_test.cpp
  LIBRARIES tilesim_jobs)
target_compile_definitions(verify_test PRIVATE
  TILESIM_EQUIVALENT_MUTANTS="${CMAKE_CURRENT_SOURCE_DIR}/equivalent_mutants.txt")
