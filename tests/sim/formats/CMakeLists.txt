tilesim_add_test(formats
  SOURCES accumulate_test.cpp agreement_test.cpp cases_test.cpp casting.cpp cycles_test.cpp mx_test.cpp
          ../graph/support.cpp ../ops/rig.cpp
  LIBRARIES tilesim_jobs)

# scripts/test puts ml_dtypes in conda/. With a Python that lacks it, the test is skipped.
find_program(python python3 HINTS ${PROJECT_BINARY_DIR}/conda/bin NO_CACHE)
if(python)
  add_test(NAME formats.AgainstMlDtypes
    COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/against_ml_dtypes.py $<TARGET_FILE:tilesim>)
else()
  add_test(NAME formats.AgainstMlDtypes COMMAND ${CMAKE_COMMAND} -E echo "Skipped: no python3")
endif()
set_tests_properties(formats.AgainstMlDtypes PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
