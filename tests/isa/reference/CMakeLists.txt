tilesim_add_test(reference SOURCES exact.cpp float_reference.cpp reference_test.cpp
  LIBRARIES tilesim::isa)
# Unlike other tests, this one does most of the arithmetic itself.
target_compile_options(reference_test PRIVATE -O1)
