find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)

# The asan preset sets this. Coverage would only slow the tiles and the golden model.
if(TILESIM_FUZZ_COVERAGE)
  foreach(library IN ITEMS tilesim_isa tilesim_sim tilesim_jobs tilesim_frontend tilesim_debugger)
    target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()

# It needs that preset, so only scripts/fuzz builds it.
add_executable(fuzzer EXCLUDE_FROM_ALL
  assembler_fuzzer.cpp debugger_fuzzer.cpp fuzzer.cpp onnx_fuzzer.cpp onnx_mutator.cpp
  reader_fuzzers.cpp vertex_fuzzer.cpp)
tilesim_configure(fuzzer)
target_link_libraries(fuzzer PRIVATE tilesim_debugger tilesim_frontend onnx_proto)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
