find_program(VERILATOR verilator)
if(NOT VERILATOR)
  add_test(NAME examples.verilator COMMAND ${CMAKE_COMMAND} -E echo "Skipped: no Verilator")
  set_tests_properties(examples.verilator PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
  return()
endif()

add_test(NAME examples.verilator
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:tilesim> $<TARGET_FILE_DIR:tilesim_c>)
# The bug first matters when worker 0 reaches the kernel's last rounding.
set_tests_properties(examples.verilator PROPERTIES
  ENVIRONMENT "LDFLAGS=${CMAKE_CXX_FLAGS}"
  PASS_REGULAR_EXPRESSION
    "cycles agree.*all the vectors agree.*planted bug.*worker 0, [^\n]*kernel.S:32 .*rounding vector")
