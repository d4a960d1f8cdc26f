tilesim_add_test(assembler
  SOURCES compiled_test.cpp gnu_test.cpp instructions_test.cpp language_test.cpp program_test.cpp
  LIBRARIES tilesim::isa)
