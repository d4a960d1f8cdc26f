add_library(model_test_chip OBJECT test_chip.cpp)
tilesim_configure(model_test_chip)
target_include_directories(model_test_chip PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(model_test_chip PUBLIC tilesim::model)

tilesim_add_test(model
  SOURCES
    accounting_test.cpp
    accuracy_page_test.cpp
    chip_test.cpp
    fault_test.cpp
    hardware_counts_test.cpp
    isolation_test.cpp
    matrix_test.cpp
    one_answer_test.cpp
    random_programs.cpp
    timing_test.cpp
  LIBRARIES model_test_chip tilesim::model)
target_compile_definitions(model_test PRIVATE TILESIM_DOCS="${PROJECT_SOURCE_DIR}/docs")

# The tests above have a main of their own, and those of isa link no SystemC. This is the third way.
add_executable(with_sc_main with_sc_main.cpp)
tilesim_configure(with_sc_main)
target_link_libraries(with_sc_main PRIVATE model_test_chip tilesim::model)
add_test(NAME model.Embedding.InAUsersOwnScMain COMMAND with_sc_main)
set_tests_properties(model.Embedding.InAUsersOwnScMain PROPERTIES FAIL_REGULAR_EXPRESSION "Warning")

foreach(set IN ITEMS avx512 avx2 sse4 neon)
  if(NOT TARGET tilesim_kernels_${set})
    continue()
  endif()
  # The linker keeps any one copy of a weak function, and might keep that which the host cannot run.
  # The names stay mangled, because nm cannot read all of Clang's.
  add_test(NAME model.Kernels.ShareNoCodeWithOtherInstructionSets/${set}
    COMMAND sh -c "! ${CMAKE_NM} \"$0\" | grep ' W ' | grep -v '7tilesim.*[0-9]${set}'"
            $<TARGET_OBJECTS:tilesim_kernels_${set}>)
endforeach()
