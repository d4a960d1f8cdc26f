tilesim_add_test(semantics
  SOURCES
    accumulator_cases.cpp
    control_cases.cpp
    conversion_cases.cpp
    harness.cpp
    instruction_test.cpp
    integer_cases.cpp
    lanewise_cases.cpp
    matrix_cases.cpp
    matrix_test.cpp
    memory_cases.cpp
    numerics_test.cpp
    unit_design_test.cpp
  LIBRARIES tilesim::isa)
