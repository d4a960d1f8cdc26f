tilesim_add_test(assembler
  SOURCES instructions_test.cpp language_test.cpp program_test.cpp
  LIBRARIES tilesim::isa)
