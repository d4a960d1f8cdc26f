# It needs Clang and the sanitisers' flags, so only scripts/fuzz builds it.
add_executable(assembler_fuzzer EXCLUDE_FROM_ALL assembler_fuzzer.cpp)
tilesim_configure(assembler_fuzzer)
target_link_libraries(assembler_fuzzer PRIVATE tilesim::isa)
target_link_options(assembler_fuzzer PRIVATE -fsanitize=fuzzer)
