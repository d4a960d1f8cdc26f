tilesim_add_test(stepper
  SOURCES stepper_test.cpp ../random_programs.cpp
  LIBRARIES model_test_chip tilesim_stepping)

add_executable(from_c from_c.c)
set_target_properties(from_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
target_compile_options(from_c PRIVATE -Wall -Wextra -pedantic-errors)
target_link_libraries(from_c PRIVATE tilesim::c)
add_test(NAME stepper.C.WorksFromC99 COMMAND from_c)

add_test(NAME stepper.C.ExportsOnlyItsOwnFunctionsAndNeedsNoSystemC
  COMMAND sh -c "! ${CMAKE_NM} -D --defined-only \"$0\" | grep -v ' T tilesim_' &&\
                 ! ldd \"$0\" | grep systemc" $<TARGET_FILE:tilesim_c>)
